#include "campaign/preflight.h"

#include "base/error.h"
#include "ops/target_support.h"

#include "judge/judge.h"
#include "reduce/edit.h"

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

void prove_it_compiles(Target& target, bool may_diverge) {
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
                          verdict.failures.front().subject.role != TensorRef::Role::none;
    // The user's backend may be wrong about any one op. It is broken only if nothing runs.
    if (verdict.outcome == Outcome::agree || (returned && is_custom(environment.backend))) return;
    if (may_diverge && verdict.outcome == Outcome::diverge) return;
    if (!is_custom(environment.backend)) break;
  }
  throw UserError(
      cat(environment.is_baseline ? "the baseline cannot be used: " : "", "the backend ",
          environment.backend, " fails on a trivial program with torch ", environment.torch, " on ",
          environment.device, ": ", explain(verdict),
          environment.settings.empty() ? "" : ". These are set: ", settings_line(environment)));
}

std::string prove_it_sees_a_fault(Target& target) {
  const Environment& environment = target.environment();
  const Program program = add_one();
  RunOptions run_options = is_custom(environment.backend)         ? Backend::aot_eager
                           : environment.backend == Backend::aoti ? Backend::inductor
                                                                  : environment.backend;
  run_options.plant_fault = true;
  const Verdict verdict = judge(target, program, run_options);
  if (verdict.failures.empty() || verdict.failures.front().kind != Kind::value) {
    throw UserError(cat("a fault planted in ", run_options.backend,
                        " was not seen as a wrong value. ", explain(verdict)));
  }
  return explain(verdict);
}

}  // namespace viewfuzz
