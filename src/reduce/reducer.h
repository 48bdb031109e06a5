// The reducer. It takes a program and a predicate, and knows nothing of workers or compilers.
#pragma once

#include <chrono>
#include <functional>
#include <set>
#include <span>

#include "ir/program.h"

namespace viewfuzz {

// A pass lists simpler programs, the largest simplification first. They need not be valid. Each
// pass is in its own file under passes/.
using Candidates = std::vector<Program>;
using Pass = Candidates (*)(const Program&);

Candidates simplify_compile_options(const Program& program);
Candidates drop_python(const Program& program);
Candidates simplify_python(const Program& program);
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
Candidates shrink_real_sizes(const Program& program);
Candidates shrink_shapes(const Program& program);
Candidates tighten_strides(const Program& program);
Candidates simplify_data(const Program& program);
Candidates simplify_constants(const Program& program);

// The passes run in these stages, so that triage can recognise a duplicate before it spends more
// compiles on it.
std::span<const Pass> narrowing_passes();       // a long program to a short stretch of it
std::span<const Pass> shortening_passes();      // fewer compile options, ops, outputs and calls
std::span<const Pass> canonicalizing_passes();  // the simplest ops, layouts and dtypes
std::span<const Pass> polishing_passes();       // default arguments; small shapes, data, constants

class Reducer {
 public:
  using Predicate = std::function<bool(const Program&)>;

  using Preview = std::function<void(std::span<const Program>)>;

  // `still_fails` is called only with valid programs. `preview` gets each batch of `width`
  // candidates first, so that the caller can compile them in parallel. The result does not depend
  // on `width`.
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
