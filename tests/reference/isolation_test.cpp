#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "base/files.h"
#include "base/scratch.h"
#include "generators/generator.h"
#include "ir/json.h"
#include "isolation/isolated.h"
#include "reduce/edit.h"
#include "tests/support/result.h"

namespace viewfuzz {
namespace {

Op unlisted(const std::string& schema, Args args) {
  return {.schema = schema, .args = std::move(args), .pass_through = Op::PassThrough{}};
}

// Its kernel does not check the indices.
Program unpooling_gradient_at(Real index) {
  const Shape shape{1, 1, 1};
  return program_of({{f32, {1}, shape}, {DType::int64, {index}, shape}},
                    {unlisted("adaptive_max_pool2d_backward", {x0, x0, x1})});
}

TEST(Isolation, TheChildsAnswerIsThatOfThisProcess) {
  const auto spell = [](const Expectation& expectation) {
    std::string text;
    for (const ExpectedCall& call : expectation) {
      text += cat(call.best_effort, call.broken_backward, call.tensor_bytes);
      for (const auto* tensors : {&call.outputs, &call.buffers, &call.gradients}) {
        for (const ExpectedTensor& tensor : *tensors) {
          text +=
              describe(tensor.dtype, tensor.shape) + join(tensor.bounds, " ", [](const Bound& b) {
                return cat(b.bits, '&', b.mask, b.range.lo, ':', b.range.hi, b.range.nan);
              });
        }
      }
    }
    return text;
  };
  for (int index = 0; index < 20; ++index) {
    const Program program = generate_program(4, index);
    EXPECT_TRUE(spell(expect(program)) == spell(expect_generated(program))) << index;
  }
}

Program same_program(const Program& program) { return program; }

TEST(Isolation, AProgramReachesTheChildUnchanged) {
  IsolatedProcess child(same_program, fork);
  Program unusual = program_of({{f32, std::vector<Real>(50'000, 3)}},
                               {unlisted("gelu", {x0, std::string("tanh"), std::vector<Ref>{}})});
  unusual.ops.front().pass_through = {{"approximate"}, true};
  unusual.ops.front().twin = {1, Indices{std::nullopt, x0}};
  unusual.compile = {Shapes::dynamic, {"a", "b"}, true, {{"dynamo.verbose", "True"}}};
  EXPECT_TRUE(child.ask<Program>(unusual) == unusual);
  for (int index = 0; index < 20; ++index) {
    const Program program = generate_program(5, index);
    EXPECT_EQ(to_json(child.ask<Program>(program)), to_json(program));
  }
}

enum class ChildTask : std::uint8_t { answer, reject, crash, spin, grow };

// Gives the process that did it.
pid_t do_in_child(const ChildTask& task) {
  if (task == ChildTask::reject) throw InvalidProgram("rejected");
  if (task == ChildTask::crash) std::abort();
  for (volatile bool spins = task == ChildTask::spin; spins;) continue;
  static std::string ballast;
  if (task == ChildTask::grow) ballast.assign(160 * kMebibyte, 'x');
  return getpid();
}

TEST(Isolation, OneChildAnswersManyRequestsEvenIfItRejectsSome) {
  IsolatedProcess child(do_in_child, fork);
  const auto first = child.ask<pid_t>(ChildTask::answer);
  EXPECT_NE(first, getpid());
  EXPECT_EQ(error_of([&] { child.ask<pid_t>(ChildTask::reject); }), "rejected");
  EXPECT_EQ(child.ask<pid_t>(ChildTask::answer), first);
}

TEST(Isolation, AChildThatCrashesOrPassesItsTimeIsReplaced) {
  IsolatedProcess child(do_in_child, fork, {.cpu_seconds = 1});
  for (const ChildTask task : {ChildTask::crash, ChildTask::spin}) {
    const auto before = child.ask<pid_t>(ChildTask::answer);
    EXPECT_THROW(child.ask<pid_t>(task), ReferenceStopped);
    EXPECT_NE(child.ask<pid_t>(ChildTask::answer), before);
  }
}

TEST(Isolation, AChildThatHasGrownOrWasKilledWhileIdleIsReplaced) {
  IsolatedProcess child(do_in_child, fork);
  const auto grown = child.ask<pid_t>(ChildTask::grow);
  const auto second = child.ask<pid_t>(ChildTask::answer);
  EXPECT_NE(second, grown);
  kill(second, SIGKILL);
  siginfo_t ignored{};
  waitid(P_PID, second, &ignored, WEXITED | WNOWAIT);
  EXPECT_NE(child.ask<pid_t>(ChildTask::answer), second);
}

TEST(Isolation, AForkStartsItsOwnChildAndLeavesItsParentsAlone) {
  IsolatedProcess child(do_in_child, fork);
  const auto ours = child.ask<pid_t>(ChildTask::answer);
  EXPECT_EXIT(_exit(child.ask<pid_t>(ChildTask::answer) == ours ? 1 : 0),
              testing::ExitedWithCode(0), "");
  EXPECT_EQ(child.ask<pid_t>(ChildTask::answer), ours);
}

TEST(Isolation, AViewOutsideItsStorageIsUndefined) {
  const auto aliased_with = [](std::int64_t stride) {
    return program_of({{f32, {1, 2, 3, 4}}},
                      {unlisted("_reshape_alias", {x0, Shape{2}, Shape{stride}})});
  };
  EXPECT_EQ(why_invalid(aliased_with(3)), "no error");
  for (const std::int64_t stride : Shape{4, std::int64_t{1} << 40}) {
    EXPECT_EQ(
        why_invalid(aliased_with(stride)),
        "undefined behaviour: aten::_reshape_alias gives a view that reaches outside its storage");
  }
  EXPECT_THROW(expect(aliased_with(4)), UndefinedBehaviour);
}

TEST(Isolation, AnOpThatWritesOutOfBoundsIsNamed) {
  EXPECT_EQ(why_invalid(unpooling_gradient_at(0)), "no error");
  for (const Real index : {1.0, -1.0, 100.0, 1e12}) {
    EXPECT_HAS(why_invalid(unpooling_gradient_at(index)),
               "ops[0], aten::adaptive_max_pool2d_backward: LibTorch crashes on these arguments");
  }
}

TEST(Isolation, TriageDoesNotRunSuchAnOpEither) {
  const Program program = unpooling_gradient_at(1e12);
  EXPECT_THROW(state_after(program, program.calls.front(), 1), ReferenceStopped);
}

TEST(Isolation, MemoryIsLimitedWhereSizesDoNotTellAhead) {
  const Program program = program_of({{f32, {1}}}, {unlisted("repeat", {x0, Shape{8'000'000}})});
  EXPECT_HAS(error_of([&] { expect(program, Strictness::strict, {.bytes = 64 * kMebibyte}); }),
             "ops[0], aten::repeat: the reference needs more than the limit of 64 MiB");
}

TEST(Isolation, TimeIsLimited) {
  std::vector<Op> ops(1000, {"mm", {t(0), t(0)}});
  ops.front() = {"expand", {x0, Shape{300, 300}}};
  const Program program = program_of({{f32, {0.1}}}, ops);
  const std::string error =
      error_of([&] { expect(program, Strictness::strict, {.cpu_seconds = 1}); });
  EXPECT_HAS(error, "the reference takes longer than the limit of 1 second");
}

TEST(Isolation, TheChildCannotAddToAFile) {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.path() / "kept";
  write_file(file, "kept");
  const auto append = [&] { return (std::ofstream(file, std::ios::app) << "more").good(); };
  EXPECT_THROW(IsolatedProcess::run_once(append, fork), ReferenceStopped);
  EXPECT_EQ(read_file(file), "kept");
}

TEST(Isolation, AnOpThatTakesUnknownTextIsRefused) {
  const Program program = program_of({{f32, {1}}}, {unlisted("_test_string_default", {x0})});
  EXPECT_HAS(why_invalid(program), "takes text that may name a file");
}

}  // namespace
}  // namespace viewfuzz
