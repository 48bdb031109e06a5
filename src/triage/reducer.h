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
Candidates keep_one_result(const Program& program);
Candidates drop_outputs(const Program& program);
Candidates drop_ops(const Program& program);
Candidates drop_writes(const Program& program);
Candidates simplify_ops(const Program& program);
Candidates simplify_layouts(const Program& program);
Candidates simplify_dtypes(const Program& program);
Candidates shrink_shapes(const Program& program);
Candidates simplify_data(const Program& program);

// Three stages, so that a duplicate can be recognised before more compiles are spent on it.
std::span<const Pass> shortening_passes();  // the plainest compile; fewer ops, outputs and calls
std::span<const Pass> canonicalizing_passes();  // the plainest ops, layouts and dtypes
std::span<const Pass> polishing_passes();       // small shapes and plain data

class Reducer {
 public:
  using Predicate = std::function<bool(const Program&)>;

  // `still_fails` sees only valid programs, and each of them once.
  Reducer(Program program, Predicate still_fails);

  // Applies the passes until none helps or the deadline passes.
  void run(std::span<const Pass> passes, std::chrono::steady_clock::time_point deadline =
                                             std::chrono::steady_clock::time_point::max());

  const Program& best() const { return best_; }

 private:
  bool accepts(const Program& candidate);

  Program best_;
  Predicate still_fails_;
  std::set<std::uint64_t> tried_;
};

}  // namespace viewfuzz
