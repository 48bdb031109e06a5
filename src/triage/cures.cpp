#include "triage/cures.h"

#include <cmath>
#include <utility>

#include "ops/op_table.h"
#include "oracles/symptom.h"
#include "reduce/edit.h"
#include "triage/blame.h"

namespace viewfuzz {
namespace {

constexpr Real kLargestModerate = 100;
constexpr Real kSmallestModerate = 0.01L;

// In the order of Category.
constexpr std::array kPlainDTypes{DType::boolean, DType::int32, DType::float32, DType::complex64};

DType plain_dtype(Category category) { return kPlainDTypes.at(static_cast<std::size_t>(category)); }

void change_data(Program& program, Real (*change)(Real)) {
  for (Call& call : program.calls) {
    for (Buffer& buffer : call.buffers) {
      const DType part = part_of(buffer.dtype);
      const Bytes before = std::exchange(buffer.data, {});
      for (std::size_t i = 0; i < before.size() / size_of(part); ++i) {
        const std::uint64_t bits = bits_at(before.data(), i, part);
        const Real value = change(decode(bits, part));
        append_bits(buffer.data,
                    std::isnan(value) ? bits : encode(std::min(value, highest(part)), part), part);
      }
    }
  }
}

Real moderated(Real value) {
  const Real size = std::fabs(value);
  const bool is_moderate = size == 0 || (size >= kSmallestModerate && size <= kLargestModerate);
  return is_moderate ? value : std::copysign(Real{3}, value);
}

void separate_inputs(Program& program) {
  for (Call& call : program.calls) {
    const Call before = call;
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      if (!owns_buffer(before, i)) make_dense(call, i);
    }
  }
  program = pruned(std::move(program));
}

void change_constants(Program& program) {
  for (Op& op : program.ops) {
    for (Arg& arg : op.args) {
      const bool is_neutral = arg == Arg{0} || arg == Arg{1} || arg == Arg{0.0} || arg == Arg{1.0};
      if (is_neutral && op_info(op).rule.kind == Rule::Kind::pointwise) arg = 3;
    }
  }
}

std::set<DType> input_dtypes(const Program& program) {
  std::set<DType> dtypes;
  for (const Input& input : program.calls.front().inputs) dtypes.insert(input.layout.dtype);
  return dtypes;
}

bool passes_as(Judge& judge, const Program& edited, const Fingerprint& fingerprint) {
  return judge.is_cured(edited, backend_of(fingerprint.stage, judge.target().environment()),
                        fingerprint.symptom);
}

}  // namespace

Program with_cure(Program program, Cure cure) {
  switch (cure) {
    case Cure::dense_inputs:
      separate_inputs(program);
      break;
    case Cure::moderate_data:
      change_data(program, moderated);
      break;
    case Cure::unsigned_data:
      change_data(program, [](Real value) { return std::fabs(value); });
      break;
    case Cure::whole_data:
      change_data(program,
                  [](Real value) { return std::copysign(std::ceil(std::fabs(value)), value); });
      break;
    case Cure::other_constants:
      change_constants(program);
      break;
    case Cure::plain_dtypes:
      // Indices have to stay int64.
      for (const DType dtype : input_dtypes(program)) {
        if (dtype != DType::int64)
          program = retyped(std::move(program), dtype, plain_dtype(info(dtype).category));
      }
      break;
    case Cure::graph_breaks:
      for (std::size_t i = 1; i < program.ops.size(); ++i) program.ops[i].graph_break = true;
      break;
  }
  return program;
}

bool is_cured_by(Judge& judge, const Program& program, const Fingerprint& fingerprint, Cure cure) {
  // Nothing in a program with quantized weights may change.
  if (any_input(program, &Input::quantized)) return false;
  const Program edited = with_cure(program, cure);
  return edited != program && passes_as(judge, edited, fingerprint);
}

void measure_fingerprint(Judge& judge, Witness& witness) {
  auto& [program, fingerprint] = witness;
  fingerprint.is_measured = true;
  // Each experiment that fails to cure one of these costs a new worker.
  for (const Kind kind : {Kind::crash, Kind::timeout}) {
    if (fingerprint.symptom.starts_with(name_of(kind))) return;
  }
  if (any_input(program, &Input::quantized) || needs_sanitizer(fingerprint.symptom)) return;
  for (std::size_t i = 0; i < kCureNames.size(); ++i) {
    if (const auto cure = static_cast<Cure>(i); is_cured_by(judge, program, fingerprint, cure))
      fingerprint.cures.insert(cure);
  }
  for (const DType plain : kPlainDTypes) {
    Program varied = program;
    for (const DType dtype : input_dtypes(program)) {
      if (info(dtype).category == fingerprint.dtype)
        varied = retyped(std::move(varied), dtype, plain);
    }
    if (info(plain).category != fingerprint.dtype && varied != program &&
        passes_as(judge, varied, fingerprint))
      fingerprint.spared.insert(info(plain).category);
  }
}

}  // namespace viewfuzz
