#include "generators/generator.h"

#include <gtest/gtest.h>

#include <set>

#include "generators/inputs.h"
#include "ir/json.h"
#include "ir/switches.h"
#include "python/render.h"
#include "reference/interpreter.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

// Models' ops are ten times as slow to generate, and have tests of their own.
GeneratorOptions with_few_models(std::string_view profile, const std::string& device = "cpu") {
  GeneratorOptions generator{.profile = profile_named(profile),
                             .target = GeneratorOptions::assumed_target(device)};
  if (generator.profile.shares.models < 1) generator.profile.shares.models = 0.03;
  return generator;
}

std::vector<Program> sample(int count, std::string_view profile = "default") {
  const GeneratorOptions generator = with_few_models(profile);
  std::vector<Program> programs(count);
  for (int index = 0; index < count; ++index)
    programs[index] = generate_program(7, index, generator);
  return programs;
}

TEST(Generator, TheSameSeedGivesTheSameProgram) {
  const std::string first = to_json(generate_program(1, 5));
  EXPECT_NE(to_json(generate_program(2, 5)), first);
  EXPECT_NE(to_json(generate_program(1, 6)), first);
  EXPECT_EQ(to_json(generate_program(1, 5)), first);
}

TEST(Generator, ProgramsAreValidAndMostElementsWouldShowASlightFault) {
  for (const Profile& profile : profiles()) {
    if (profile.scale != Scale::small) continue;
    double sensitive = 0;
    const bool is_slow = profile.name == "large" || profile.shares.models == 1;
    const std::vector<Program> programs = sample(is_slow ? 10 : 50, profile.name);
    for (const Program& program : programs) {
      const Coverage coverage = output_coverage(expect_generated(program));
      sensitive += coverage.total == 0 ? 1
                                       : static_cast<double>(coverage.sensitive) /
                                             static_cast<double>(coverage.total);
    }
    EXPECT_GT(sensitive / static_cast<double>(programs.size()), is_slow ? 0.7 : 0.9)
        << profile.name;
  }
}

TEST(Generator, CallsTwiceWithTheSameLayoutsAndOtherData) {
  int different = 0;
  for (const Program& program : sample(100, "forward")) {
    ASSERT_EQ(program.calls.size(), 2U);
    EXPECT_EQ(program.calls[0].inputs, program.calls[1].inputs);
    different += program.calls[0].buffers != program.calls[1].buffers ? 1 : 0;
  }
  EXPECT_GT(different, 90);
}

TEST(Generator, ReachesEveryOpDtypeAndKindOfInput) {
  std::set<std::string> seen;
  std::vector<Program> programs = sample(3000);
  GeneratorOptions on_gpu = with_few_models("default", "cuda");
  for (int index = 0; index < 1000; ++index) programs.push_back(generate_program(7, index, on_gpu));
  on_gpu.target.subclass = "torchao-int8";
  for (int index = 0; index < 30; ++index) programs.push_back(generate_program(7, index, on_gpu));
  for (const Program& program : programs) {
    seen.insert(program.compile.switches.begin(), program.compile.switches.end());
    if (program.compile.shapes != Shapes::fixed &&
        program.calls[0].inputs != program.calls[1].inputs)
      seen.insert("other sizes");
    if (has_graph_break(program)) seen.insert("graph break");
    if (twin_of(program)) seen.insert("twin");
    if (any_input(program, &Input::requires_grad)) seen.insert("backward");
    if (any_input(program, &Input::conj)) seen.insert("conj");
    for (const Op& op : program.ops) seen.insert(op.schema);
    const Call& call = program.calls.front();
    if (call.buffers.size() < call.inputs.size()) seen.insert("overlapping");
    for (const Input& input : call.inputs) {
      const Layout& layout = input.layout;
      if (numel(layout.shape) > 16000) seen.insert("large");
      seen.emplace(name_of(layout.dtype));
      for (const std::int64_t size : layout.shape) seen.insert(cat("size ", size));
      if (layout.offset > 0) seen.insert("offset");
      if (rank(layout) == 0) seen.insert("0-dim");
      if (rank(layout) == 1 && layout.strides[0] == 2) seen.insert("stepped");
      if (rank(layout) == 2 && layout.strides[0] < layout.strides[1]) seen.insert("transposed");
    }
  }
  std::vector<std::string> wanted{"overlapping", "offset",      "0-dim",  "stepped",  "transposed",
                                  "size 0",      "size 1",      "size 7", "size 65",  "large",
                                  "other sizes", "graph break", "twin",   "backward", "conj"};
  for (const Switch& entry : switches()) {
    if (!entry.is_retired && (!entry.is_mode || entry.disables.empty()))
      wanted.emplace_back(entry.name);
  }
  // ModelOps.* draws each of the others by itself, and only attention has a use for mul.Scalar.
  for (const OpInfo& op : op_table()) {
    if (!is_for_models(op.family) && op.schema != "aten::mul.Scalar") wanted.push_back(op.schema);
  }
  for (const DTypeInfo& dtype : all_dtypes()) wanted.emplace_back(dtype.name);
  for (const std::string& feature : wanted) EXPECT_TRUE(seen.contains(feature)) << feature;
}

TEST(Generator, GivesAttentionNoMisalignedInputsWhereEagerCrashesOnThem) {
  const auto misaligned_keys = [](const std::set<std::string>& lacks) {
    GeneratorOptions generator{.ops = {.only = {"scaled_dot_product_attention"}},
                               .dtypes = {.only = {"float32"}}};
    generator.profile.shares.motif = 0;
    generator.target.lacks = lacks;
    int count = 0;
    for (int index = 0; index < 40; ++index) {
      const Program program = generate_program(1, index, generator);
      for (const Op& op : program.ops) {
        const Ref key = std::get<Ref>(op.args[1]);
        if (key != input_ref(key.index)) continue;
        const Layout& x = program.calls.front().inputs[key.index].layout;
        count += x.strides.back() == 1 && x.shape.back() % 4 == 0 && x.offset % 4 != 0 ? 1 : 0;
      }
    }
    return count;
  };
  EXPECT_GT(misaligned_keys({}), 0);
  EXPECT_EQ(misaligned_keys({"misaligned_attention"}), 0);
}

TEST(Generator, KeepsToTheFiltersAndToWhatTheTargetCanDo) {
  GeneratorOptions generator{.ops = {.without = {"view", "add"}},
                             .dtypes = {.only = {"float16", "uint8", "bool"}}};
  generator.target.lacks = {"custom_op", "triton", "emulate_precision_casts", "disk_cache"};
  for (int index = 0; index < 400; ++index) {
    const Program program = generate_program(1, index, generator);
    EXPECT_FALSE(program.compile.disk_cache ||
                 program.compile.switches.contains(std::string(kRoundCasts)));
    for (const Op& op : program.ops)
      EXPECT_FALSE(base_name(op.schema) == "view" || base_name(op.schema) == "add" ||
                   role_of(op) == "custom op");
    const Expectation expectation = expect_generated(program);
    for (const ExpectedTensor& output : expectation.front().outputs)
      EXPECT_TRUE(generator.dtypes.allows(name_of(output.dtype)));
  }
  EXPECT_HAS(
      error_of([] { generate_program(1, 0, {.ops = {{"view_as_real"}}, .dtypes = {{"int8"}}}); }),
      "Allow more");
}

TEST(Generator, SomeCallsChangeTheAliasingOfTheirInputs) {
  int changing = 0;
  for (const Program& program : sample(300, "alias")) {
    changing += program.calls.front().buffers.size() != program.calls.back().buffers.size() ? 1 : 0;
  }
  EXPECT_GE(changing, 5);
}

TEST(Rules, AutogradStaysInsideTheEnvelopeOnOtherData) {
  Random random(3, 0);
  Coverage coverage;
  for (Program& program : sample(700, "backward")) {
    Call& call = program.calls.front();
    for (Buffer& buffer : call.buffers) {
      if (is_inexact(buffer.dtype)) buffer = random_buffer(random, buffer.dtype, numel(buffer));
    }
    error_of([&] {
      Interpreter interpreter;
      interpreter.load(call);
      for (const Op& op : program.ops) {
        // Autograd loses track of what an as_strided reads outside its tensor.
        if (interpreter.run(op).best_effort) return;
      }
      Step step;
      for (const ExpectedTensor& gradient : interpreter.gradients(program.outputs, step))
        coverage.add(gradient);
      EXPECT_FALSE(step.drifted) << render_function(program)
                                 << one_line(render_calls(program).substr(24), 600);
    });
  }
  EXPECT_GT(coverage.checked, 20000);
}

// A program file may hold any argument anywhere.
TEST(Reference, AnswersAWrongArgumentWithAReasonOrAResult) {
  const Args odd{None{},
                 x0,
                 std::vector<Ref>{x0},
                 true,
                 0,
                 -1,
                 70,
                 std::int64_t{1} << 62,
                 0.5,
                 std::complex<double>(1, 1),
                 Shape{},
                 Shape{-3, 0},
                 Shape{1, 1},
                 DType::boolean,
                 DType::complex64,
                 DType::float8_e5m2,
                 std::string("floor"),
                 Size{x0, 5},
                 Sizes{{x0}}};
  Random random(5, 0);
  int refused = 0;
  for (const Program& program : sample(400, "default")) {
    for (std::size_t i = 0; i < program.ops.size(); ++i) {
      Program changed{program.ops, {}, {program.calls.front()}, program.compile};
      changed.ops.resize(i + 1);
      Args& args = changed.ops[i].args;
      args[random.between(0, std::ssize(args) - 1)] = odd[random.between(0, std::ssize(odd) - 1)];
      try {
        expect_generated(changed);
        render_module(changed, Backend::inductor);
      } catch (const InvalidProgram&) {
        ++refused;
      } catch (const std::exception& error) {
        ADD_FAILURE() << error.what() << " from " << to_json({{changed.ops[i]}});
      }
    }
  }
  EXPECT_GT(refused, 2000);
}

// The generator drops an op whose rule LibTorch contradicts, which would hide a wrong rule. So this
// gives programs data that they were not built for.
TEST(Rules, LibTorchStaysInsideTheEnvelopeOnOtherData) {
  Random random(3, 0);
  int steps = 0;
  for (Program& program : sample(3000, "arithmetic")) {
    Call& call = program.calls.front();
    for (Buffer& buffer : call.buffers) {
      if (buffer.dtype != DType::int64) buffer = random_buffer(random, buffer.dtype, numel(buffer));
    }
    const std::string error = error_of([&] {
      Interpreter interpreter;
      interpreter.load(call);
      for (const Op& op : program.ops) {
        ++steps;
        ASSERT_FALSE(interpreter.run(op).drifted)
            << op.schema << " in\n"
            << render_function(program) << render_calls(program);
      }
    });
    EXPECT_TRUE(error == "no error" || has(error, "undefined behaviour") ||
                has(error, "powers of two") || has(error, "index"))
        << error;
  }
  EXPECT_GT(steps, 10000);
}

}  // namespace
}  // namespace viewfuzz
