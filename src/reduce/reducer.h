// The reducer. It takes a program and a predicate, and knows nothing of workers or compilers.
#pragma once

#include <chrono>
#include <functional>
#include <set>
#include <span>

#include "ir/program.h"

namespace viewfuzz {

// A pass lists simpler programs, the boldest first. Each is in a file of its own under passes/.
using Candidates = std::vector<Program>;
using Pass = Candidates (*)(const Program&);

Candidates simplify_compiling(const Program& program);
Candidates drop_calls(const Program& program);
Candidates keep_a_window(const Program& program);
Candidates drop_prefix(const Program& program);
Candidates keep_one_result(const Program& program);
Candidates drop_outputs(const Program& program);
Candidates drop_ops(const Program& program);
Candidates drop_writes(const Program& program);
Candidates drop_optional_arguments(const Program& program);
Candidates simplify_ops(const Program& program);
Candidates simplify_layouts(const Program& program);
Candidates simplify_dtypes(const Program& program);
Candidates shrink_shapes(const Program& program);
Candidates tighten_strides(const Program& program);
Candidates simplify_data(const Program& program);
Candidates simplify_constants(const Program& program);

// Stages, so that a duplicate can be recognised before more compiles are spent on it.
std::span<const Pass> narrowing_passes();   // a long program to a short stretch of it
std::span<const Pass> shortening_passes();  // the plainest compile; fewer ops, outputs and calls
std::span<const Pass> canonicalizing_passes();  // the plainest ops, layouts and dtypes
std::span<const Pass> polishing_passes();       // small shapes, plain data and constants

class Reducer {
 public:
  using Predicate = std::function<bool(const Program&)>;

  using Preview = std::function<void(std::span<const Program>)>;

  // `still_fails` sees only valid programs. Candidates are taken `width` at a time, and `preview`
  // is shown them first, so that it may judge them all at once. The result does not depend on that.
  Reducer(
      Program program, Predicate still_fails, std::size_t width = 1,
      Preview preview = [](std::span<const Program> /*next*/) {});

  // Applies the passes until none helps or the deadline passes.
  void run(std::span<const Pass> passes, std::chrono::steady_clock::time_point deadline =
                                             std::chrono::steady_clock::time_point::max());

  const Program& best() const { return best_; }

 private:
  bool is_worth_trying(const Program& candidate);

  Program best_;
  Predicate still_fails_;
  std::size_t width_;
  Preview preview_;
  std::set<std::uint64_t> tried_;
};

}  // namespace viewfuzz
