#include "ir/switches.h"

#include "ir/error.h"
#include "ir/text.h"

namespace viewfuzz {

std::span<const Switch> switches() {
  static const std::vector<Switch> table{
      // Without ATen to compete with, the template always wins, and so does fusing into it.
      {kMaxAutotune,
       {{"max_autotune_gemm", "True"},
        {"max_autotune_gemm_backends", R"("TRITON")"},
        {"benchmark_epilogue_fusion", "False"}},
       "cuda",
       true},
      {kCudaGraphs, {{"triton.cudagraphs", "True"}}, "cuda", true},
      {kRoundCasts, {{"emulate_precision_casts", "True"}}},
      {"no-fusion", {{"max_fusion_size", "1"}}},
      {"aggressive-fusion", {{"aggressive_fusion", "True"}}},
      {"no-inplace-buffers", {{"inplace_buffers", "False"}}},
      {"no-buffer-reuse", {{"allow_buffer_reuse", "False"}}},
      {"no-pattern-matcher", {{"pattern_matcher", "False"}}},
      {"no-split-reductions", {{"split_reductions", "False"}}},
      {"no-unrolled-reductions", {{"unroll_reductions_threshold", "1"}}},
      {"pointwise-cat", {{"force_pointwise_cat", "True"}}},
      {"memory-planning", {{"memory_planning", "True"}}},
      {"reorder-loops", {{"loop_ordering_after_fusion", "True"}}, "cuda"},
      {"combo-kernels", {{"combo_kernels", "True"}}, "cuda"},
      {"block-pointers",
       {{"triton.use_block_ptr", "True"}, {"triton.prefer_nd_tiling", "True"}},
       "cuda"},
      {"no-persistent-reductions", {{"triton.persistent_reductions", "False"}}, "cuda"},
      {"scalar-cpp", {{"cpp.simdlen", "1"}}, "cpu"},
      {"no-tiling-heuristics", {{"cpp.enable_tiling_heuristics", "False"}}, "cpu"},
  };
  return table;
}

const Switch& switch_named(std::string_view name) {
  for (const Switch& entry : switches()) {
    if (entry.name == name) return entry;
  }
  throw InvalidProgram(cat("there is no switch \"", one_line(name), "\". Choose from: ",
                           join(switches(), ", ", [](const Switch& entry) { return entry.name; })));
}

}  // namespace viewfuzz
