#include "judge/custom_backend.h"

#include <gtest/gtest.h>

#include "tests/support/fake_target.h"
#include "tests/support/programs.h"
#include "triage/blame.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

const Backend kMine = Backend::named("mine:backend");

class CustomBackend : public testing::Test {
 protected:
  // Who is charged for the backend's wrong outputs, given those that are wrong under each backend.
  static std::string charges(const std::map<Backend, std::vector<std::size_t>>& wrong,
                             bool uses_aot_autograd) {
    const Program program =
        program_of({{DType::int32, {1, 2}}}, {{"neg", {x0}}, {"abs", {x0}}}, {{t(0), t(1)}});
    FakeTarget target(
        [&](const Program& /*program*/, const Backend& backend, SideResult& compiled) {
          if (!wrong.contains(backend)) return;
          for (const std::size_t output : wrong.at(backend))
            compiled.calls[0].outputs[output].data[0] ^= 1U;
        },
        kMine);
    target.enters_aot_autograd = uses_aot_autograd;
    const Verdict verdict = judge(target, program);
    Judge asked(target);
    const Backend found = cheapest_failing(kMine, [&](const Backend& backend) {
      return asked.shows(program, backend, symptom_of(verdict.failures.at(0))).has_value();
    });
    return cat(stage_of(found), "; ", explain(without_torch_failures(target, program, verdict)));
  }
};

TEST_F(CustomBackend, WhatAotAutogradGetsWrongIsNotChargedToABackendBuiltOnIt) {
  EXPECT_EQ(charges({{kMine, {0}}, {Backend::aot_eager, {0}}}, true),
            "aot_autograd; AOTAutograd fails in the same way without the backend");
}

TEST_F(CustomBackend, WhatDynamoGetsWrongIsChargedToNoBackend) {
  for (const bool uses_aot_autograd : {false, true}) {
    EXPECT_EQ(charges({{kMine, {0}}, {Backend::aot_eager, {0}}, {Backend::eager, {0}}},
                      uses_aot_autograd),
              "dynamo; Dynamo fails in the same way without the backend");
  }
}

TEST_F(CustomBackend, AotAutogradDoesNotExcuseABackendThatDoesNotUseIt) {
  EXPECT_HAS(charges({{kMine, {0}}, {Backend::aot_eager, {0}}}, false), "backend; output 0 at [0]");
}

TEST_F(CustomBackend, AotAutogradDoesNotExcuseAnotherTensor) {
  EXPECT_HAS(charges({{kMine, {1}}}, true), "backend; output 1 at [0]");
  EXPECT_HAS(charges({{kMine, {1}}, {Backend::aot_eager, {0}}}, true), "; output 1 at [0]");
  EXPECT_HAS(charges({{kMine, {0, 1}}, {Backend::aot_eager, {0}}}, true), "; output 1 at [0]");
}

}  // namespace
}  // namespace viewfuzz
