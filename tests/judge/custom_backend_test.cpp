#include "judge/custom_backend.h"

#include <gtest/gtest.h>

#include "tests/support/fake_target.h"
#include "tests/support/programs.h"
#include "triage/blame.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

constexpr const char* kMine = "mine:backend";

class OwnFaults : public testing::Test {
 protected:
  // Who is charged for the backend's wrong outputs, given those that are wrong under each backend.
  static std::string charges(const std::map<std::string, std::vector<std::size_t>>& wrong,
                             bool uses_aot_autograd) {
    const Program program =
        program_of({{DType::int32, {1, 2}}}, {{"neg", {x0}}, {"abs", {x0}}}, {{t(0), t(1)}});
    FakeTarget target(
        [&](const Program& /*program*/, const std::string& backend, Side& compiled) {
          if (!wrong.contains(backend)) return;
          for (const std::size_t output : wrong.at(backend))
            compiled.calls[0].outputs[output].data[0] ^= 1U;
        },
        kMine);
    if (uses_aot_autograd) target.steps = {"stage aot_autograd"};
    const Verdict verdict = judge(target, program);
    Judge asked(target);
    const Blame found = blame(kMine, [&](const std::string& backend) {
      return asked.shows(program, backend, symptom_of(verdict.failures.at(0))).has_value();
    });
    return cat(found.stage, "; ", explain(only_own_faults(target, program, verdict)));
  }
};

TEST_F(OwnFaults, WhatAotAutogradGetsWrongIsNotChargedToABackendBuiltOnIt) {
  EXPECT_EQ(charges({{kMine, {0}}, {"aot_eager", {0}}}, true),
            "aot_autograd; AOTAutograd fails in the same way without the backend");
}

TEST_F(OwnFaults, WhatDynamoGetsWrongIsChargedToNoBackend) {
  for (const bool uses_aot_autograd : {false, true}) {
    EXPECT_EQ(charges({{kMine, {0}}, {"aot_eager", {0}}, {"eager", {0}}}, uses_aot_autograd),
              "dynamo; Dynamo fails in the same way without the backend");
  }
}

TEST_F(OwnFaults, AotAutogradDoesNotExcuseABackendThatDoesNotUseIt) {
  EXPECT_HAS(charges({{kMine, {0}}, {"aot_eager", {0}}}, false), "backend; output 0 at [0]");
}

TEST_F(OwnFaults, AotAutogradDoesNotExcuseAnotherTensor) {
  EXPECT_HAS(charges({{kMine, {1}}}, true), "backend; output 1 at [0]");
  EXPECT_HAS(charges({{kMine, {1}}, {"aot_eager", {0}}}, true), "; output 1 at [0]");
  EXPECT_HAS(charges({{kMine, {0, 1}}, {"aot_eager", {0}}}, true), "; output 1 at [0]");
}

}  // namespace
}  // namespace viewfuzz
