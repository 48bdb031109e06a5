// A switch that changes nothing would spend programs, and claim a reach that is not there.
#include <regex>

#include "cli/command.h"
#include "ir/switches.h"
#include "ops/target_support.h"
#include "target/gpus.h"
#include "target/worker.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

Data ones(const Shape& shape, DType dtype = DType::float32) {
  return {dtype, std::vector<Real>(numel(shape), 1), shape};
}

Op plus_one(Ref ref) { return {"add.Tensor", {ref, 1}}; }
Op summed(Ref ref, std::int64_t dim) { return {"sum.dim_IntList", {ref, Shape{dim}}}; }

// For each switch, a program that has what it acts on.
std::map<std::string, Program> programs_for_switches() {
  using Refs = std::vector<Ref>;
  const Data square = ones({32, 32}, DType::float16);
  const Program product = program_of({square}, {{"mm", {x0, x0}}, {"neg", {t(0)}}});
  Program templated = product;
  templated.compile.switches = {std::string(kMaxAutotune)};
  const Program products = program_of(
      {square}, {{"mm", {x0, x0}}, {"mm", {t(0), x0}}, {"mm", {t(1), x0}}, {"mm", {t(2), x0}}});
  // Otherwise Inductor times both ways, and may pad without the switch.
  Program unaligned = program_of({ones({33, 33}, DType::float16)}, {{"mm", {x0, x0}}});
  unaligned.compile.settings = {{"inductor.deterministic", "True"}};
  const Program increment = program_of({ones({64})}, {plus_one(x0)});
  const auto two_increments = [](const Shape& a, const Shape& b) {
    return program_of({ones(a), ones(b)}, {plus_one(x0), plus_one(x1)}, Refs{t(0), t(1)});
  };
  return {
      {"max-autotune", product},
      {"cuda-graphs", increment},
      {"freezing", program_of({ones({8, 8}), ones({8, 8})}, {{"linear", {x0, x1}}})},
      {"emulate-precision-casts", program_of({square}, {plus_one(x0), {"mul.Tensor", {t(0), x0}}})},
      {"no-fusion", program_of({ones({64})}, {plus_one(x0), {"neg", {x0}}}, Refs{t(0), t(1)})},
      {"aggressive-fusion", two_increments({64}, {64})},
      {"no-inplace-buffers", product},
      {"no-buffer-reuse", products},
      {"no-pattern-matcher", program_of({square}, {{"mm", {x0, x0}}, {"add.Tensor", {t(0), x0}}})},
      {"no-split-reductions", program_of({ones({40000})}, {summed(x0, 0)})},
      {"no-unrolled-reductions", program_of({ones({16, 4})}, {summed(x0, 1)})},
      {"pointwise-cat",
       program_of({ones({8, 8})}, {summed(x0, 0), summed(x0, 1), {"cat", {Refs{t(0), t(1)}, 0}}})},
      {"memory-planning", products},
      {"short-kernels",
       program_of({ones({8, 8})},
                  {plus_one(x0), {"flip", {t(0), Shape{0}}}, {"mul.Tensor", {t(0), t(1)}}})},
      {"padded-strides", program_of({ones({9, 9, 9})}, {summed(x0, 2), summed(t(0), 0)})},
      {"expand-to-fuse",
       program_of({ones({8, 16}), ones({4, 16}), ones({16})},
                  {{"mul.Tensor", {x0, x2}}, {"mul.Tensor", {x1, x2}}}, Refs{t(0), t(1)})},
      {"split-cat-passes",
       program_of({ones({4, 12})},
                  {plus_one(x0), {"python::cat_of_split", {t(0), Shape{4, 8}, 1}}})},
      {"no-loop-reordering",
       program_of({ones({128, 128})},
                  {summed(x0, 1), {"transpose.int", {x0, 0, 1}}, {"contiguous", {t(1)}}},
                  Refs{t(0), t(2)})},
      {"mixed-reductions",
       program_of({ones({256, 64})}, {plus_one(x0), summed(t(0), 1), summed(t(0), 0)},
                  Refs{t(1), t(2)})},
      {"padded-products", unaligned},
      {"combo-kernels", two_increments({64}, {48})},
      {"nd-tiling",
       program_of({ones({16, 16})}, {{"slice.Tensor", {x0, 1, 0, 5, 1}}, plus_one(t(0))})},
      {"no-persistent-reductions", program_of({ones({8, 64})}, {summed(x0, 1)})},
      {"scalar-cpp", increment},
      {"threaded-cpp", increment},
      {"no-tiling-heuristics", program_of({ones({64})}, {{"flip", {x0, Shape{0}}}})},
      {"no-epilogue-fusion", templated},
      {"no-constant-folding",
       program_of({ones({64})},
                  {{"zeros_like", {x0}}, {"add.Tensor", {x0, t(0)}}, {"neg", {t(1)}}})},
  };
}

// Without what differs from one compile to the next: comments, paths and the autotuner's choices.
std::string generated_code(Worker& worker, const Program& program) {
  static const std::regex varying(R"(^\s*#|/tmp/|tl\.constexpr =|num_(warps|stages)|_meta=)");
  RunOptions run_options = Backend::inductor;
  run_options.explains = true;
  run_options.shortcuts = run_options.is_dry = !is_cuda(worker.environment());
  const Observation seen = worker.run(program, run_options);
  EXPECT_EQ(seen.compiled.status, RunStatus::returned) << seen.compiled.error.message;
  std::vector<std::string> lines = split_lines(seen.code);
  std::erase_if(lines, [](const std::string& line) { return std::regex_search(line, varying); });
  return join(lines, "\n");
}

void expect_each_switch_to_change_code(const std::string& device) {
  const ScratchFolder scratch;
  Worker worker({wanted_environment({{}, {}}).python, device}, Seconds(120), scratch.path());
  const std::map<std::string, Program> programs = programs_for_switches();
  for (const Switch& entry : switches()) {
    if (!can_use(worker.environment(), entry)) continue;
    SCOPED_TRACE(entry.name);
    Program program = programs.at(std::string(entry.name));
    const std::string plain = generated_code(worker, program);
    // Otherwise any switch would seem to work.
    EXPECT_EQ(generated_code(worker, program), plain);
    program.compile.switches.emplace(entry.name);
    EXPECT_TRUE(generated_code(worker, program) != plain) << "the switch changes nothing";
  }
}

TEST(Switches, EachChangesTheGeneratedCodeOnCpu) { expect_each_switch_to_change_code("cpu"); }

TEST(Switches, EachChangesTheGeneratedCodeOnAGpu) {
  if (list_gpus().empty()) GTEST_SKIP() << "it needs a GPU";
  expect_each_switch_to_change_code("cuda");
}

}  // namespace
}  // namespace viewfuzz
