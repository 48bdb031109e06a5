// All that decides a seed's programs: the profile, the user's filters, and what the target can run.
#pragma once

#include <set>

#include "generators/form_words.h"
#include "generators/profile.h"
#include "ir/environment.h"

namespace viewfuzz {

// Names to keep, if any are given, and names to leave out.
struct Filter {
  std::set<std::string> only;
  std::set<std::string> without;

  bool allows_all() const { return only.empty() && without.empty(); }
  bool allows(std::string_view name) const {
    return (only.empty() || only.contains(std::string(name))) &&
           !without.contains(std::string(name));
  }
};

struct GeneratorOptions {
  Profile profile = profiles().front();
  Filter ops;  // by op_name()
  Filter dtypes;
  Environment target = assumed_target("cpu");

  // An op, one from samples() and a switch that the search wants in the next program. name() leaves
  // them out.
  const OpInfo* featured_op = nullptr;
  std::string_view featured_sample;
  std::string_view featured_switch;
  PythonFavours favours;
  std::vector<double> surveyed_ops;  // weights over the table, if the program is to be a survey

  bool allows(const OpInfo& op) const;
  bool allows(const Op& op) const;
  bool allows(DType dtype) const;

  // The profile and filters, as in "default" or "bitcast ops=view,add_". Campaigns with equal names
  // may share a corpus.
  std::string name() const;

  // A recent torch on this device, for generating without a worker to ask.
  static Environment assumed_target(const std::string& device);
};

// "view" for "aten::view.dtype", and "add_" for "aten::add_.Tensor".
inline std::string_view op_name(const OpInfo& op) { return base_name(op.schema); }

}  // namespace viewfuzz
