#include "generators/generator.h"

#include <gtest/gtest.h>

#include <set>

#include "generators/inputs.h"
#include "ir/json.h"
#include "ir/python.h"
#include "reference/interpreter.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

std::vector<Program> sample(int count, std::string_view profile = "default") {
  std::vector<Program> programs(count);
  for (int index = 0; index < count; ++index)
    programs[index] = generate_program(7, index, profile_named(profile));
  return programs;
}

TEST(Generator, TheSameSeedGivesTheSameProgram) {
  const Profile& profile = profiles().front();
  const std::string first = to_json(generate_program(1, 5, profile));
  EXPECT_NE(to_json(generate_program(2, 5, profile)), first);
  EXPECT_NE(to_json(generate_program(1, 6, profile)), first);
  EXPECT_EQ(to_json(generate_program(1, 5, profile)), first);
}

TEST(Generator, ProgramsAreValidAndMostlyChecked) {
  for (const Profile& profile : profiles()) {
    double checked = 0;
    const std::vector<Program> programs = sample(300, profile.name);
    for (const Program& program : programs) checked += output_coverage(expect(program)).fraction();
    EXPECT_GT(checked / static_cast<double>(programs.size()), 0.9) << profile.name;
  }
}

TEST(Generator, CallsTwiceWithTheSameLayoutsAndOtherData) {
  int different = 0;
  for (const Program& program : sample(100)) {
    ASSERT_EQ(program.calls.size(), 2U);
    EXPECT_EQ(program.calls[0].inputs, program.calls[1].inputs);
    different += program.calls[0].buffers != program.calls[1].buffers ? 1 : 0;
  }
  EXPECT_GT(different, 90);
}

TEST(Generator, ReachesEveryOpDtypeAndKindOfInput) {
  std::set<std::string> seen;
  for (const Program& program : sample(4000)) {
    for (const Op& op : program.ops) seen.insert(op.schema);
    const Call& call = program.calls.front();
    if (call.buffers.size() < call.inputs.size()) seen.insert("overlapping");
    for (const auto& [buffer, layout] : call.inputs) {
      seen.emplace(name_of(layout.dtype));
      for (const std::int64_t size : layout.shape) seen.insert(cat("size ", size));
      if (layout.offset > 0) seen.insert("offset");
      if (rank(layout) == 0) seen.insert("0-dim");
      if (rank(layout) == 1 && layout.strides[0] == 2) seen.insert("stepped");
      if (rank(layout) == 2 && layout.strides[0] < layout.strides[1]) seen.insert("transposed");
    }
  }
  std::vector<std::string> wanted{"overlapping", "offset", "0-dim",  "stepped", "transposed",
                                  "size 0",      "size 1", "size 7", "size 65"};
  for (const OpInfo& op : op_table()) wanted.push_back(op.schema);
  for (const DTypeInfo& dtype : all_dtypes()) wanted.emplace_back(dtype.name);
  for (const std::string& feature : wanted) EXPECT_TRUE(seen.contains(feature)) << feature;
}

// The generator drops an op whose rule LibTorch contradicts, which would hide a wrong rule. So this
// gives programs data that they were not built for.
TEST(Rules, LibTorchStaysInsideTheEnvelopeOnOtherData) {
  Random random(3, 0);
  int steps = 0;
  for (Program& program : sample(3000, "arithmetic")) {
    Call& call = program.calls.front();
    for (Buffer& buffer : call.buffers) buffer = random_buffer(random, buffer.dtype, numel(buffer));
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
    EXPECT_TRUE(error == "no error" || has(error, "bool")) << error;
  }
  EXPECT_GT(steps, 10000);
}

}  // namespace
}  // namespace viewfuzz
