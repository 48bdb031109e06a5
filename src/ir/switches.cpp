#include "ir/switches.h"

#include <regex>

#include "base/error.h"
#include "base/text.h"

namespace viewfuzz {
namespace {

Switch with_own_code(std::string_view name, std::string_view key, std::string_view device = "") {
  return {.name = name, .settings = {{key, "True"}}, .device = device, .has_own_code = true};
}

Switch retired(std::string_view name, decltype(Switch::settings) settings) {
  return {.name = name, .settings = std::move(settings), .device = "cuda", .is_retired = true};
}

}  // namespace

std::span<const Switch> switches() {
  static const std::vector<Switch> table{
      // Without ATen to compete with, the template always wins, and so does fusing into it.
      {kMaxAutotune,
       {{"max_autotune_gemm", "True"},
        {"max_autotune_gemm_backends", R"("TRITON")"},
        {"benchmark_epilogue_fusion", "False"}},
       "cuda",
       true,
       "",
       "matmul_templates"},
      {kCudaGraphs, {{"triton.cudagraphs", "True"}}, "cuda", true},
      {kFreezing, {{"freezing", "True"}}, "", true},
      {kRoundCasts, {{"emulate_precision_casts", "True"}}},
      {"no-fusion", {{"max_fusion_size", "1"}}, "", false, "fusion"},
      // The first key only proposes pairs that share no data, and the threshold would reject them.
      {"aggressive-fusion",
       {{"aggressive_fusion", "True"}, {"score_fusion_memory_threshold", "0"}}},
      {"no-inplace-buffers", {{"inplace_buffers", "False"}}, "", false, "in-place buffers"},
      {"no-buffer-reuse", {{"allow_buffer_reuse", "False"}}, "", false, "buffer reuse"},
      {"no-pattern-matcher", {{"pattern_matcher", "False"}}, "", false, "the pattern matcher"},
      {"no-split-reductions", {{"split_reductions", "False"}}, "cuda", false, "split reductions"},
      {"no-unrolled-reductions",
       {{"unroll_reductions_threshold", "1"}},
       "",
       false,
       "unrolled reductions"},
      {"pointwise-cat", {{"force_pointwise_cat", "True"}}},
      with_own_code(kMemoryPlanning, "memory_planning"),
      // These two make small programs meet what only large ones would.
      {"short-kernels", {{"realize_opcount_threshold", "1"}, {"realize_reads_threshold", "0"}}},
      {"padded-strides",
       {{"comprehensive_padding", "True"},
        {"disable_padding_cpu", "False"},
        {"padding_stride_threshold", "0"},
        {"padding_alignment_bytes", "32"}}},
      with_own_code("expand-to-fuse", "expand_dimension_for_pointwise_nodes"),
      {"split-cat-passes",
       {{"pre_grad_fusion_options",
         R"({"normalization_pass": {}, "remove_split_with_size_one_pass": {}, )"
         R"("merge_getitem_cat_pass": {}, "merge_splits_pass": {}, "mutate_cat_pass": {}, )"
         R"("split_cat_pass": {}, "unbind_stack_pass": {}})"}},
       "",
       false,
       "",
       "named_passes"},
      {"no-loop-reordering",
       {{"loop_ordering_after_fusion", "False"}},
       "cuda",
       false,
       "loop reordering"},
      with_own_code("mixed-reductions", "triton.mix_order_reduction_non_strict_mode", "cuda"),
      with_own_code("padded-products", "force_shape_pad", "cuda"),
      with_own_code("combo-kernels", "combo_kernels", "cuda"),
      {"nd-tiling", {{"triton.prefer_nd_tiling", "True"}}, "cuda"},
      {"no-persistent-reductions",
       {{"triton.persistent_reductions", "False"}},
       "cuda",
       false,
       "persistent reductions"},
      {"scalar-cpp", {{"cpp.simdlen", "1"}}, "cpu", false, "vectorised C++"},
      {"threaded-cpp", {{"cpp.threads", "3"}, {"cpp.min_chunk_size", "1"}}, "cpu"},
      {"no-tiling-heuristics", {{"cpp.enable_tiling_heuristics", "False"}}, "cpu"},
      {"no-epilogue-fusion", {{"epilogue_fusion", "False"}}, "cuda", true, "epilogue fusion"},
      {"no-constant-folding",
       {{"joint_graph_constant_folding", "False"}},
       "",
       true,
       "constant folding"},
      // The first has become torch's default, and Triton has dropped block pointers.
      retired("reorder-loops", {{"loop_ordering_after_fusion", "True"}}),
      retired("block-pointers",
              {{"triton.use_block_ptr", "True"}, {"triton.prefer_nd_tiling", "True"}}),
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

std::string spell_key(std::string_view key) {
  if (key != "benchmark_epilogue_fusion") return cat('"', key, '"');
  constexpr std::string_view renamed = R"("benchmark_template_fusion")";
  return cat('(', renamed, " if ", renamed, " in torch._inductor.list_options() else \"", key,
             "\")");
}

bool is_setting(const std::string& key, const std::string& value) {
  constexpr std::size_t longest = 200;
  static const std::regex keys(R"((inductor|dynamo|functorch)(\.[A-Za-z_]\w*)+)");
  static const std::regex values(
      R"(True|False|None|-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?|"[A-Z_,]*")");
  return key.size() + value.size() <= longest && key.find("__") == std::string::npos &&
         std::regex_match(key, keys) && std::regex_match(value, values);
}

void check_setting(const std::string& key, const std::string& value) {
  if (is_setting(key, value)) return;
  throw InvalidProgram(cat("the setting \"", one_line(key),
                           "\" must start with inductor., dynamo. or functorch., "
                           "and hold a number, True, False, None or words in capitals, not ",
                           one_line(value)));
}

}  // namespace viewfuzz
