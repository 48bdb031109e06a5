// Aims a search at a change. A slip shows only if a program reaches its line, the compiled code
// then differs from the baseline's, and the data reveal it. This tells how far a program got.
#pragma once

#include "generators/random.h"
#include "ir/change.h"
#include "ir/feature.h"
#include "ir/program.h"

namespace viewfuzz {

class Aim {
 public:
  // `change` must outlive this. `at_start` are the markers that starting a worker passes.
  Aim(const Change& change, const Markers& at_start);

  // A larger change, as between releases, is reached by any program.
  static bool is_worth_it(const Change& change);

  // Whether the name, of an op or a config key, stands in or around a changed line, or in the
  // name of its file.
  bool mentions(std::string_view name) const;

  // Whether it is part of the name of a changed function, as "elu" is of "elu_backward".
  bool is_named_by_a_function(std::string_view name) const;

  // The same for the name of a changed file, as "attention" is part of "fuse_attention.py".
  bool names_a_file(std::string_view name) const;

  bool has_reached_all() const { return unreached_.empty(); }

  // Whether all of the change lies in Dynamo and AOTAutograd, all in Dynamo, or some in Dynamo.
  bool is_in_tracing() const;
  bool is_in_dynamo() const;
  bool touches_dynamo() const;

  // Whether it touches guards. Only a call with other inputs tests those.
  bool is_about_guards() const;

  // Whether all of it lies in Inductor and the decompositions, so that a program may skip Dynamo.
  bool is_after_tracing() const;

  // Whether some of it lies in how Inductor builds, tunes and launches its kernels.
  bool touches_launching() const;

  // Whether to spend a compile on seeing if the baseline generates other code.
  bool wants_comparison(Random& random, const Program& program, const Markers& markers) const;

  struct Progress {
    bool reaches = false;
    bool reaches_rare_line = false;
    double worth = 0;   // from 0, for what most programs do, to 3
    Features features;  // for libFuzzer, which keeps the smallest program for each
  };

  // `differs` is empty if the code was not compared. Only `is_fresh` programs say what is usual.
  Progress learn(const Program& program, const Markers& markers, std::optional<bool> differs,
                 bool is_fresh);

 private:
  enum class Place : std::uint8_t { around, line, at_import };

  bool is_rare(Marker marker) const;

  const Change& change_;
  std::vector<Place> places_;  // by marker, as is the next
  std::vector<std::int64_t> fresh_passes_;
  std::set<Marker> unreached_;  // of lines
  std::int64_t fresh_ = 0;
  std::int64_t compared_ = 0;
  std::int64_t differing_ = 0;
  bool acts_at_start_ = false;  // a changed line has run before any program, and may not run again
};

}  // namespace viewfuzz
