#include "ops/user_ops.h"

#include <cmath>
#include <regex>

#include "base/error.h"

namespace viewfuzz {
namespace {

// Kernels load whole vectors, and an example says nothing of whether one checks its pointers.
constexpr std::int64_t kUserAlignment = 16;

Real recorded_number(const Buffer& buffer, std::size_t index) {
  return decode(bits_at(buffer.data.data(), index, buffer.dtype), buffer.dtype);
}

bool is_well_formed(const RecordedTensor& tensor) {
  std::int64_t elements = 1;
  for (const std::int64_t size : tensor.shape) {
    if (size < 0 || size > kMaxElements || (elements *= size) > kMaxElements) return false;
  }
  const auto is_moderate = [](std::int64_t stride) {
    return stride >= 0 && stride <= kMaxElements;
  };
  return tensor.strides.size() == tensor.shape.size() &&
         std::ranges::all_of(tensor.strides, is_moderate) && !is_complex(tensor.data.dtype) &&
         numel(tensor.data) == elements &&
         (tensor.errors.data.empty() ||
          (tensor.errors.dtype == DType::float64 && numel(tensor.errors) == elements));
}

bool holds_recorded_values(Numerics& d, const Operand& x, const RecordedTensor& recorded) {
  if (x.dtype != recorded.data.dtype || x.shape != recorded.shape) return false;
  const std::vector<Interval> values = d.values(x);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Real wanted = recorded_number(recorded.data, i);
    const Interval& value = values[i];
    if (std::isnan(wanted) ? interval::has_numbers(value)
                           : value.nan || value.lo != wanted || value.hi != wanted)
      return false;
  }
  return true;
}

bool has_recorded_strides(const Layout& x, const RecordedTensor& recorded) {
  for (std::size_t dim = 0; dim < x.shape.size(); ++dim) {
    if (x.shape[dim] > 1 && x.strides[dim] != recorded.strides[dim]) return false;
  }
  return true;
}

Operand from_record(Numerics& d, const RecordedTensor& recorded) {
  Numbers numbers(numel(recorded.data));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const Real error = recorded.errors.data.empty() ? 0 : recorded_number(recorded.errors, i);
    const Real value = recorded_number(recorded.data, i);
    // Fused code may give a zero either sign.
    const Interval exact = is_float(recorded.data.dtype)
                               ? interval::either_zero(interval::point(value))
                               : interval::point(value);
    numbers[i].value = !std::isfinite(error) ? interval::anything()
                       : error > 0 && std::isfinite(value)
                           ? interval::with_absolute_error(exact, error)
                           : exact;
  }
  return d.tensor_of(recorded.data.dtype, recorded.shape, numbers);
}

}  // namespace

void check_user_call(const Op& op) {
  constexpr std::size_t longest = 200;
  static const std::regex word(R"([A-Za-z_]\w*)");
  static const std::regex dotted(R"([A-Za-z_]\w*(\.[A-Za-z_]\w*)*)");
  static const std::regex schema(R"(user::\w+)");
  const UserCall& call = op.user.value();
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) throw InvalidProgram(cat(one_line(op.schema), ' ', otherwise));
  };
  const auto matches = [](const std::string& text, const std::regex& pattern) {
    return text.size() <= longest && std::regex_match(text, pattern);
  };
  require(matches(op.schema, schema) && matches(call.module, dotted) &&
              matches(call.function, dotted) && !op.pass_through && !op.twin,
          "must be named user::NAME, with a module and a function that are Python names");
  require(call.keywords.size() <= op.args.size() &&
              std::ranges::all_of(call.keywords, [&](auto& name) { return matches(name, word); }),
          "has keywords that are no names for its last arguments");
  require(call.operands.size() == operands(op).size(), "needs one record for each operand");
  require(call.result || has_user_writes(op), "has neither a result nor a write");
  const auto is_sound = [](const UserCall::Operand& x) {
    return is_well_formed(x.before) && (!x.after || is_well_formed(*x.after));
  };
  require(std::ranges::all_of(call.operands, is_sound) &&
              (!call.result || is_well_formed(*call.result)),
          "has a recorded tensor whose shape, strides and data do not fit together");
}

Operand replay_user_call(Numerics& d, const Op& op) {
  const UserCall& call = op.user.value();
  std::vector<Operand> tensors;
  for (const Ref ref : operands(op)) tensors.push_back(d.tensor(ref));
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Operand& x = tensors[i];
    const auto& [before, after, any_strides] = call.operands.at(i);
    if (!holds_recorded_values(d, x, before))
      throw InvalidProgram(cat(call.function, " gets other values than in its example"));
    if (overlaps_itself(x) || x.offset * size_of(x.dtype) % kUserAlignment != 0 ||
        !(any_strides || has_recorded_strides(x, before)))
      throw InvalidProgram(cat(call.function, " gets a layout that it may not take"));
    for (std::size_t other = 0; after && other < tensors.size(); ++other) {
      if (other != i && d.share_memory(x, tensors[other]))
        throw UndefinedBehaviour(cat(call.function, " writes to memory that it also reads"));
    }
  }
  Operand last;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (const std::optional<RecordedTensor>& after = call.operands[i].after)
      last = d.op("aten::copy_", {tensors[i], from_record(d, *after)});
  }
  if (!call.result) return last;
  const RecordedTensor& result = *call.result;
  return d.op("aten::copy_",
              {d.op("aten::empty_strided", {result.shape, result.strides, result.data.dtype}),
               from_record(d, result)});
}

}  // namespace viewfuzz
