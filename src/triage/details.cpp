#include "triage/details.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "ops/op_table.h"
#include "ops/target_support.h"
#include "reduce/edit.h"
#include "triage/blame.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostElements = 48;
constexpr std::size_t kMostSpans = 64;
constexpr std::size_t kMostCodeBytes = 1U << 16U;

// The subject as LibTorch computes it in float64, or nothing if that has no meaning.
Bytes in_float64(Program program, const Failure& failure) {
  const auto widened = [](DType dtype) {
    return is_complex(dtype) ? DType::complex128 : DType::float64;
  };
  const Call& call = program.calls.at(failure.call);
  const bool reinterprets =
      std::any_of(program.ops.begin(), program.ops.end(),
                  [](const Op& op) { return role_of(op) == "bitcast"; }) ||
      std::any_of(call.inputs.begin(), call.inputs.end(), [&](const Input& input) {
        return input.layout.dtype != call.buffers[input.buffer].dtype || input.quantized;
      });
  if (reinterprets || !is_inexact(failure.allowed.dtype) || failure.kind == Kind::grad) return {};
  for (const DTypeInfo& entry : all_dtypes()) {
    if (is_inexact(entry.dtype))
      program = retyped(std::move(program), entry.dtype, widened(entry.dtype));
  }
  for (Op& op : program.ops) {
    for (Arg& arg : op.args) {
      if (auto* dtype = std::get_if<DType>(&arg); dtype != nullptr && is_inexact(*dtype))
        *dtype = widened(*dtype);
    }
  }
  try {
    const std::vector<Input>& inputs = program.calls[failure.call].inputs;
    Interpreter state = state_after(program, program.calls[failure.call], program.ops.size());
    if (failure.kind == Kind::mutation) {
      const auto input = std::find_if(inputs.begin(), inputs.end(), [&](const Input& one) {
        return one.buffer == failure.subject.index;
      });
      return state.concrete_storage(input_ref(input - inputs.begin()));
    }
    // A copy has no lazy bits left.
    const Ref copy = op_ref(program.ops.size());
    state.run({"aten::clone", {program.outputs.at(failure.subject.index)}});
    const Layout layout = state.describe(copy).layout;
    return layout.dtype == widened(failure.allowed.dtype)
               ? gathered(state.concrete_storage(copy), layout).data
               : Bytes{};
  } catch (const InvalidProgram&) {
    return {};
  }
}

std::string spell_allowed_range(const Bound& bound, DType part) {
  const Interval& range = bound.range;
  if (is_exact(bound, part)) return spell_number(decode(bound.bits, part), part);
  if (!interval::has_numbers(range)) return "nan";
  if (!is_float(part) || (range.lo == -kInfinity && range.hi == kInfinity)) return "anything";
  return cat(spell_number(range.lo, part), " to ", spell_number(range.hi, part),
             range.nan ? ", or nan" : "");
}

void add_elements(FindingDetails& details, const Program& program, const Failure& failure,
                  const ObservedCall& eager, const ObservedCall& compiled) {
  const ExpectedTensor& allowed = failure.allowed;
  const DType part = part_of(allowed.dtype);
  const std::size_t count = allowed.bounds.size();
  if (count == 0 || compiled.outputs.size() != eager.outputs.size()) return;
  const Bytes& right = data_of(eager, failure.subject);
  const Bytes& wrong = data_of(compiled, failure.subject);
  if (right.size() != count * size_of(part) || wrong.size() != right.size()) return;
  const Bytes baseline = in_float64(program, failure);
  const TensorNames names = tensor_names(program.calls[failure.call], eager.outputs.size());
  const Shape shape = shape_of(names, failure.subject, allowed);
  details.subject = cat(subject_name(names, failure.subject),
                        failure.kind == Kind::mutation ? " after the call: " : ": ",
                        describe(allowed.dtype, shape));
  details.total = std::ssize(allowed.bounds);
  const std::size_t first =
      count <= kMostElements
          ? 0
          : failure.first_wrong - std::min(failure.first_wrong, kMostElements / 4);
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_wrong = !allows(allowed.bounds[i], bits_at(wrong.data(), i, part), part);
    details.wrong += is_wrong ? 1 : 0;
    if (i < first || i >= first + kMostElements) continue;
    const auto spell = [&](const Bytes& data, DType as) {
      return data.empty() ? "" : spell_number(decode(bits_at(data.data(), i, as), as), as);
    };
    details.elements.push_back(
        {subscript(shape, static_cast<std::int64_t>(i / parts_in(allowed.dtype))) +
             (is_real(allowed.dtype) ? ""
              : i % 2 == 0           ? ".real"
                                     : ".imag"),
         spell(right, part), spell(wrong, part), spell_allowed_range(allowed.bounds[i], part),
         baseline.size() == count * sizeof(double) ? spell(baseline, DType::float64) : "",
         is_wrong});
  }
}

// The tensor's bytes by their addresses, with neighbours joined.
FindingDetails::Placement placed(std::string name, const ObservedTensor& tensor) {
  FindingDetails::Placement placement{std::move(name),
                                      cat(tensor.dtype, '[', join(tensor.layout.shape, ", "), ']')};
  const Layout layout = tensor.inner.value_or(tensor.layout);
  const std::int64_t size = size_of(layout.dtype);
  std::vector<std::int64_t> places = positions(layout);
  std::sort(places.begin(), places.end());
  auto& spans = placement.spans;
  for (const std::int64_t place : places) {
    const std::int64_t address = tensor.address + place * size;
    if (spans.empty() || (spans.back().second < address && spans.size() < kMostSpans))
      spans.emplace_back(address, address);
    spans.back().second = address + size;
  }
  return placement;
}

std::vector<FindingDetails::Placement> memory_of(const Call& call, const ObservedCall& seen) {
  const TensorNames names = tensor_names(call, seen.outputs.size());
  std::vector<FindingDetails::Placement> all;
  for (std::size_t i = 0; i < seen.inputs.size(); ++i)
    all.push_back(placed(names.inputs.at(i), seen.inputs[i]));
  for (std::size_t i = 0; i < seen.outputs.size(); ++i)
    all.push_back(placed(names.outputs.at(i), seen.outputs[i]));
  std::erase_if(all,
                [](const FindingDetails::Placement& placement) { return placement.spans.empty(); });

  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return all[a].spans.front() < all[b].spans.front();
  });
  std::int64_t start = 0;
  std::int64_t end = 0;
  for (const std::size_t index : order) {
    FindingDetails::Placement& placement = all[index];
    if (placement.spans.front().first >= end) start = placement.spans.front().first;
    end = std::max(end, placement.spans.back().second);
    placement.block = start;
    for (auto& span : placement.spans) span = {span.first - start, span.second - start};
  }
  // Blocks are numbered as a reader meets them, and not by address.
  std::map<std::int64_t, std::int64_t> numbers;
  for (FindingDetails::Placement& placement : all)
    placement.block = numbers.emplace(placement.block, std::ssize(numbers)).first->second;
  return all;
}

}  // namespace

FindingDetails collect_details(Judge& judge, const Program& program, const Failure& failure,
                               Stage stage, bool with_culprit) {
  Target& target = judge.target();
  const Environment& environment = target.environment();
  const Backend backend = failure.uncompiled.value_or(environment.backend);
  FindingDetails details;
  // Each further look at these would cost a new worker.
  if (failure.kind == Kind::crash || failure.kind == Kind::timeout) {
    details.backends.emplace_back(backend, failure.detail);
    return details;
  }
  const std::vector<Backend> ladder = ladder_from(backend);
  for (auto rung = ladder.rbegin(); rung != ladder.rend() && !failure.uncompiled; ++rung) {
    const Verdict& verdict = judge.verdict(program, *rung);
    const std::optional<Failure> same = find_symptom(verdict, symptom_of(failure));
    details.backends.emplace_back(*rung, same ? same->detail
                                         : !verdict.failures.empty()
                                             ? verdict.failures.front().detail
                                         : is_judged(verdict) ? "agrees"
                                                              : "not judged: " + verdict.reason);
  }

  RunOptions run_options = backend;
  run_options.explains = true;
  const Observation seen = target.run(as_compiled(program, environment, backend), run_options);
  details.code =
      seen.code.substr(0, seen.code.size() > kMostCodeBytes ? seen.code.rfind('\n', kMostCodeBytes)
                                                            : kMostCodeBytes);
  // At real sizes there is neither data nor the time to list where each element lies.
  if (failure.call < seen.eager.calls.size() && !has_real_sizes(program))
    details.eager_memory = memory_of(program.calls[failure.call], seen.eager.calls[failure.call]);
  if (failure.call < seen.compiled.calls.size() && !has_real_sizes(program)) {
    details.compiled_memory =
        memory_of(program.calls[failure.call], seen.compiled.calls[failure.call]);
    add_elements(details, program, failure, seen.eager.calls[failure.call],
                 seen.compiled.calls[failure.call]);
  }
  if (with_culprit) {
    const Culprit culprit = find_culprit(judge, program, symptom_of(failure), stage, seen.steps);
    details.culprit = culprit.step;
    details.curing_options = culprit.options;
    details.workaround = workaround_of(culprit);
  }
  return details;
}

}  // namespace viewfuzz
