// Databases with a history, for tests of merging, pruning and nightly reports.
#pragma once

#include "store/store.h"

namespace viewfuzz {

// A campaign that is running in a store.
class Night {
 public:
  explicit Night(Store& store, const std::string& torch = "2.11");

  // Stores a hit, and returns its id. It waits unless its symptom is a known signature.
  Id hit(const std::string& symptom);

  // Makes a hit into a finding of this many ops, whose title is its last signature.
  Id find(const std::vector<std::string>& signatures, int ops = 1, Id hit_id = 0);

  void end() { store_.end_campaign(campaign, 1); }

  Id campaign;

 private:
  Store& store_;
  std::int64_t programs_ = 0;
};

// All that a user can see in the store, without the ids and the order that merging is free to
// choose.
std::string contents(const Store& store);

// Runs SQL beside a store, as to make time pass. Returns the first number of the result.
std::int64_t run_sql(const std::filesystem::path& database, const std::string& sql);

}  // namespace viewfuzz
