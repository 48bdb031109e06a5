#include "campaign/preflight.h"

#include "ops/abilities.h"
#include "base/error.h"

#include "reduce/edit.h"
#include "judge/judge.h"

namespace viewfuzz {
namespace {

Program trivial_program(const Op& op) {
  constexpr std::int64_t size = 32;
  const Call call{{counting_buffer(DType::float32, size, 1)},
                  {{0, contiguous_layout(DType::float32, {size})}}};
  return {{op}, {op_ref(0)}, {call}};
}

Program add_one() { return trivial_program({"aten::add.Tensor", {input_ref(0), 1}}); }

// This one names the global `torch`, which Dynamo has to resolve.
Program larger_of_two() { return trivial_program({"aten::maximum", {input_ref(0), input_ref(0)}}); }

}  // namespace

void prove_it_compiles(Target& target) {
  const Environment& environment = target.environment();
  if (environment.sanitize && !can_do(environment, "sanitizer")) {
    throw UserError(
        is_cuda(environment)
            ? "--sanitize needs the CUDA Toolkit's compute-sanitizer, on PATH or under CUDA_HOME."
            : "--sanitize needs a CUDA device.");
  }
  Verdict verdict;
  for (const Program& program : {larger_of_two(), add_one()}) {
    verdict = judge(target, program);
    const bool returned = verdict.outcome == Outcome::diverge &&
                          verdict.failures.front().subject.role != Subject::Role::none;
    // The user's backend may be wrong about any one op. It is broken only if nothing runs.
    if (verdict.outcome == Outcome::agree || (returned && has_own_backend(environment))) return;
    if (!has_own_backend(environment)) break;
  }
  throw UserError(
      cat("the backend ", environment.backend, " fails on a trivial program with torch ",
          environment.torch, " on ", environment.device, ": ", explain(verdict),
          environment.settings.empty() ? "" : ". These are set: ", settings_line(environment)));
}

std::string prove_it_sees_a_fault(Target& target) {
  const Environment& environment = target.environment();
  const Program program = add_one();
  Route route = has_own_backend(environment)    ? "aot_eager"
                : environment.backend == "aoti" ? "inductor"
                                                : environment.backend;
  route.plant_fault = true;
  const Verdict verdict = judge(target, program, route);
  if (verdict.failures.empty() || verdict.failures.front().kind != Kind::value) {
    throw UserError(cat("a fault planted in ", route.backend, " was not seen as a wrong value. ",
                        explain(verdict)));
  }
  return explain(verdict);
}

}  // namespace viewfuzz
