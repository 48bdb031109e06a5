#include "reduce/reducer.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "ir/json.h"
#include "reduce/edit.h"
#include "reference/interpreter.h"

namespace viewfuzz {

namespace {

// Quantized weights hold data for which copying a shard leaves the scales unchanged, and any edit
// could break that. So such a program may lose ops and inputs, but nothing in it may change.
bool only_drops_from(const Program& candidate, const Program& original) {
  const auto has_buffer = [&](const Buffer& buffer) {
    return std::any_of(original.calls.begin(), original.calls.end(), [&](const Call& call) {
      return std::count(call.buffers.begin(), call.buffers.end(), buffer) > 0;
    });
  };
  const auto has_call = [&](const Call& call) {
    return std::all_of(call.buffers.begin(), call.buffers.end(), has_buffer);
  };
  return any_input(candidate, &Input::quantized) && !brings_in_an_op(candidate, original) &&
         std::all_of(candidate.calls.begin(), candidate.calls.end(), has_call);
}

}  // namespace

std::span<const Pass> narrowing_passes() {
  static constexpr auto passes = std::to_array<Pass>({keep_a_window});
  return passes;
}

std::span<const Pass> shortening_passes() {
  static constexpr auto passes = std::to_array<Pass>(
      {drop_python, simplify_compile_options, drop_calls, keep_one_result, drop_prefix,
       drop_outputs, drop_ops, shrink_real_sizes, simplify_python});
  return passes;
}

std::span<const Pass> canonicalizing_passes() {
  static constexpr auto passes =
      std::to_array<Pass>({simplify_compile_options, simplify_layouts, drop_writes, simplify_ops,
                           simplify_dtypes, drop_outputs, drop_ops});
  return passes;
}

std::span<const Pass> polishing_passes() {
  static constexpr auto passes =
      std::to_array<Pass>({drop_optional_arguments, shrink_shapes, tighten_strides, simplify_data,
                           simplify_constants, drop_ops});
  return passes;
}

Reducer::Reducer(Program program, Predicate still_fails, std::size_t width, Preview preview)
    : best_(std::move(program)),
      still_fails_(std::move(still_fails)),
      width_(width),
      preview_(std::move(preview)),
      tried_{stable_hash(to_json(best_))} {}

bool Reducer::is_worth_trying(const Program& candidate) {
  if (any_input(best_, &Input::quantized) && !only_drops_from(candidate, best_)) return false;
  const std::uint64_t hash = stable_hash(to_json(candidate));
  if (tried_.contains(hash)) return false;
  try {
    expect(candidate);
  } catch (const InvalidProgram&) {
    tried_.insert(hash);
    return false;
  }
  return true;
}

void Reducer::run(std::span<const Pass> passes, std::chrono::steady_clock::time_point deadline) {
  const auto accepts = [&](const Program& candidate) {
    return tried_.insert(stable_hash(to_json(candidate))).second && still_fails_(candidate);
  };
  for (bool progress = true; progress;) {
    progress = false;
    for (const Pass pass : passes) {
      Candidates candidates = pass(best_);
      for (std::size_t next = 0; next < candidates.size();) {
        Candidates batch;
        std::vector<std::size_t> places;
        for (; next < candidates.size() && batch.size() < width_; ++next) {
          if (std::chrono::steady_clock::now() >= deadline) return;
          if (!is_worth_trying(candidates[next])) continue;
          batch.push_back(std::move(candidates[next]));
          places.push_back(next);
        }
        preview_(batch);
        const auto accepted = std::find_if(batch.begin(), batch.end(), accepts);
        if (accepted == batch.end()) continue;
        // The pass resumes at the same index. Earlier candidates were rejected and probably still
        // would be; the next round tries them again.
        next = places[accepted - batch.begin()];
        best_ = std::move(*accepted);
        candidates = pass(best_);
        progress = true;
      }
    }
  }
}

}  // namespace viewfuzz
