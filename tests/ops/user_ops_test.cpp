#include "ops/user_ops.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "generators/generator.h"
#include "ir/json.h"
#include "ops/target_support.h"
#include "ops/validate.h"
#include "python/render.h"
#include "tests/support/paths.h"
#include "tests/support/result.h"

namespace viewfuzz {
namespace {

// `own_ops.counts(x1, x0)`, which gives x1 + 1 and adds 1 to x0.
std::string counting_text() { return read_file(source_root() / "tests/fixtures/program_v3.json"); }
Program counting() { return program_from_json(counting_text()); }

Environment with_example(Op op) {
  op.args = {x0, x1};
  Environment environment = GeneratorOptions::assumed_target("cpu");
  environment.examples = std::make_shared<const std::vector<Op>>(1, op);
  return environment;
}

TEST(UserOps, FormatThreeOpensWhole) { EXPECT_EQ(to_json(counting()) + '\n', counting_text()); }

TEST(UserOps, TheReferenceGivesTheRecordedResultAndMakesTheRecordedWrite) {
  Program program = counting();
  EXPECT_TRUE(Result(program).may_be(-2) && !Result(program).may_be(-2.001));
  program.outputs = {x0};
  program = pruned(program);
  EXPECT_TRUE(Result(program).may_be(1) && !Result(program).may_be(0));
}

TEST(UserOps, OtherValuesOrALayoutThatItMayNotTakeAreInvalid) {
  Program program = counting();
  program.calls[0].buffers[1].data[0] ^= 1U;
  EXPECT_HAS(why_invalid(program), "other values than in its example");

  program = counting();
  Bytes& data = program.calls[0].buffers[1].data;
  data.insert(data.begin() + 4, 4, 0);
  program.calls[0].inputs[1].layout.strides = {2};
  EXPECT_EQ(why_invalid(program), "no error");
  program.ops[0].user.value().operands[0].any_strides = false;
  EXPECT_HAS(why_invalid(program), "a layout that it may not take");
}

TEST(UserOps, AProgramCallsOnlyWhatTheUserHasNamed) {
  const Environment named = with_example(counting().ops[0]);
  const auto refusal = [](const Environment& environment, const Program& program) {
    return why_cannot_run(environment, Backend::inductor, program).value_or("");
  };
  Program program = counting();
  EXPECT_EQ(refusal(named, program), "");
  EXPECT_HAS(refusal({}, program), "pass --with own_ops");
  program.ops[0].user.value().function = "own_ops.os.system";
  EXPECT_HAS(refusal(named, program), "If you trust that code");
  program.ops[0].user.value().function = "f(); g";
  EXPECT_HAS(why_invalid(program), "Python names");
}

TEST(UserOps, ARecordThatContradictsItselfIsRefused) {
  Program program = counting();
  program.ops[0].user.value().result.value().shape = {3};
  EXPECT_HAS(why_invalid(program), "do not fit together");
  program = counting();
  program.ops[0].user.value().operands.pop_back();
  EXPECT_HAS(why_invalid(program), "one record for each operand");
}

TEST(UserOps, EveryProgramCallsOneAndSomeInOtherLayoutsOrOnTemporaries) {
  const GeneratorOptions generator{.target = with_example(counting().ops[0])};
  std::set<std::string> seen;
  for (int index = 0; index < 80; ++index) {
    const Program program = generate_program(1, index, generator);
    ASSERT_EQ(why_invalid(program), "no error") << render_listing(program);
    const auto call =
        std::ranges::find_if(program.ops, [](const Op& op) { return op.user.has_value(); });
    ASSERT_NE(call, program.ops.end());
    if (!is_input(operands(*call).back())) seen.insert("writes to a temporary");
    if (std::any_of(call, program.ops.end(), writes)) seen.insert("later write");
    const Call& first = program.calls.front();
    if (first.buffers.size() < first.inputs.size()) seen.insert("shared storage");
    if (!is_contiguous(first.inputs.front().layout)) seen.insert("strided");
    if (program.compile.shapes == Shapes::dynamic) seen.insert("dynamic");
  }
  EXPECT_EQ(seen.size(), 5U) << join(seen, ", ");
}

}  // namespace
}  // namespace viewfuzz
