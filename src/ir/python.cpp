#include "ir/python.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ir/op_table.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kLongestChain = 64;
constexpr std::int64_t kMaxListedElements = 96;

struct Expression {
  std::string text;
  bool is_operator = false;  // needs brackets inside another expression
};

using Expressions = std::map<Ref, Expression>;

std::string python_dtype(DType dtype) { return cat("torch.", name_of(dtype)); }

struct ArgSpeller {
  const Expressions& values;
  bool delimited;  // the place is a whole argument of a call

  std::string operator()(None /*none*/) const { return "None"; }
  std::string operator()(Ref ref) const {
    const Expression& value = values.at(ref);
    return value.is_operator && !delimited ? cat('(', value.text, ')') : value.text;
  }
  std::string operator()(const std::vector<Ref>& refs) const {
    return cat('[', join(refs, ", ", ArgSpeller{values, true}), ']');
  }
  std::string operator()(bool value) const { return value ? "True" : "False"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const { return python_number(value, DType::float64); }
  std::string operator()(std::complex<double> z) const {
    return cat("complex(", (*this)(z.real()), ", ", (*this)(z.imag()), ')');
  }
  std::string operator()(const Shape& shape) const {
    return shape.size() == 1 ? std::to_string(shape[0]) : python_tuple(shape);
  }
  std::string operator()(DType dtype) const { return python_dtype(dtype); }
};

// Puts `index` at the dim in argument 1: "[:, 1::2]".
std::string spell_subscript(const Op& op, const std::string& index) {
  constexpr std::int64_t farthest = 64;
  const auto* given = std::get_if<std::int64_t>(&op.args[1]);
  const std::int64_t dim =
      std::clamp<std::int64_t>(given != nullptr ? *given : 0, -farthest, farthest);
  std::vector<std::string> parts(dim >= 0 ? dim + 1 : 1 - dim, ":");
  if (dim < 0) parts.front() = "...";
  parts[dim >= 0 ? dim : 1] = index;
  return cat('[', join(parts, ", "), ']');
}

std::string spell_field(const Op& op, const std::string& field, const ArgSpeller& spell) {
  const auto arg = [&](std::size_t i) { return std::visit(spell, op.args[i]); };
  const auto is = [&](std::size_t i, const Arg& value) { return op.args[i] == value; };
  if (field == "pick") return std::to_string(op.pick);
  if (field == "select") return spell_subscript(op, arg(2));
  if (field == "slice") {
    return spell_subscript(op, cat(is(2, None{}) ? "" : arg(2), ':', is(3, None{}) ? "" : arg(3),
                                   is(4, 1) ? "" : ":" + arg(4)));
  }
  const auto index = static_cast<std::size_t>(field.back() - '0');
  if (field.size() == 1) return arg(index);
  if (index >= op.args.size() || is(index, None{}) || is(index, false)) return "";
  return cat(", ", field.substr(0, field.size() - 1), arg(index));
}

Expression spell_op(const Op& op, const Expressions& values) {
  const std::string& pattern = op_info(op).python;
  const bool is_operator = !pattern.starts_with("torch.") && !pattern.starts_with("{0}.") &&
                           !pattern.starts_with("{0}{");
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '{') {
      text += pattern[at];
      continue;
    }
    const std::size_t end = pattern.find('}', at);
    text += spell_field(op, pattern.substr(at + 1, end - at - 1), {values, !is_operator && at > 0});
    at = end;
  }
  return {text, is_operator};
}

std::string describe_input(const Call& call, std::size_t index) {
  const auto& [buffer, layout] = call.inputs[index];
  std::string text = cat(input_name(call, index), ": ", describe(layout.dtype, layout.shape));
  if (!is_contiguous(layout)) text += cat(" with strides ", python_tuple(layout.strides));
  if (layout.offset != 0) text += cat(" at offset ", layout.offset);
  for (std::size_t other = 0; other < index; ++other) {
    if (call.inputs[other].buffer == buffer) {
      return cat(text, " in the storage of ", input_name(call, other));
    }
  }
  return text;
}

// The input that can stand for the buffer itself, if the buffer has no other.
std::optional<std::size_t> sole_input(const Call& call, std::size_t buffer) {
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.inputs[i].buffer == buffer && owns_buffer(call, i)) return i;
  }
  return std::nullopt;
}

// Nested lists of the elements from `next` on.
std::string spell_elements(const Buffer& buffer, std::span<const std::int64_t> shape,
                           std::size_t& next) {
  if (!shape.empty()) {
    std::vector<std::string> rows(shape.front());
    for (std::string& row : rows) row = spell_elements(buffer, shape.subspan(1), next);
    return cat('[', join(rows, ", "), ']');
  }
  const DType part = part_of(buffer.dtype);
  const auto take = [&] {
    return python_number(decode(bits_at(buffer.data.data(), next++, part), part), part);
  };
  std::string re = take();
  return is_complex(buffer.dtype) ? cat("complex(", re, ", ", take(), ')') : re;
}

bool has_nan(const Buffer& buffer) {
  const DType part = part_of(buffer.dtype);
  for (std::size_t i = 0; i < buffer.data.size() / size_of(part); ++i) {
    if (std::isnan(decode(bits_at(buffer.data.data(), i, part), part))) return true;
  }
  return false;
}

// A tensor that owns its storage. The bits of a NaN survive only as raw bytes.
std::string spell_buffer(const Buffer& buffer, const Shape& shape) {
  const std::string dtype = python_dtype(buffer.dtype);
  if (buffer.data.empty()) {
    return cat("torch.zeros(", python_tuple(shape), ", dtype=", dtype, ", device=device)");
  }
  if (numel(buffer) > kMaxListedElements || has_nan(buffer)) {
    return cat("torch.frombuffer(bytearray.fromhex(\"", to_hex(buffer.data), "\"), dtype=", dtype,
               ").view(", python_tuple(shape), ").to(device, copy=True)");
  }
  std::size_t next = 0;
  return cat("torch.tensor(", spell_elements(buffer, shape, next), ", dtype=", dtype,
             ", device=device)");
}

std::string render_call(const Call& call) {
  std::string text;
  std::vector<std::string> buffers;
  std::vector<std::string> inputs;
  for (std::size_t b = 0; b < call.buffers.size(); ++b) {
    const std::optional<std::size_t> input = sole_input(call, b);
    const Shape shape = input ? call.inputs[*input].layout.shape : Shape{numel(call.buffers[b])};
    buffers.push_back(buffer_name(call, b));
    text += cat("    ", buffers.back(), " = ", spell_buffer(call.buffers[b], shape), '\n');
  }
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    const auto& [buffer, layout] = call.inputs[i];
    inputs.push_back(input_name(call, i));
    if (sole_input(call, buffer)) continue;
    const bool retyped = layout.dtype != call.buffers[buffer].dtype;
    text += cat("    ", inputs.back(), " = ", buffers[buffer],
                retyped ? cat(".view(", python_dtype(layout.dtype), ')') : "", ".as_strided(",
                python_tuple(layout.shape), ", ", python_tuple(layout.strides), ", ", layout.offset,
                ")\n");
  }
  return cat(text, "    yield [", join(buffers, ", "), "], [", join(inputs, ", "), "]\n");
}

}  // namespace

std::string input_name(const Call& call, std::size_t index) {
  constexpr std::string_view letters = "xyz";
  return call.inputs.size() <= letters.size() ? cat(letters[index]) : cat('x', index);
}

std::string buffer_name(const Call& call, std::size_t index) {
  if (const auto input = sole_input(call, index)) return input_name(call, *input);
  return call.buffers.size() == 1 ? "base" : cat("base", index);
}

std::string render_function(const Program& program) {
  const Call& call = program.calls.front();
  Expressions values;
  std::vector<std::string> names;
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    names.push_back(input_name(call, i));
    notes.push_back(describe_input(call, i));
    values[input_ref(i)] = {names.back()};
  }
  std::string text = cat("def program(", join(names, ", "), "):  # ", join(notes, "; "), '\n');

  std::map<Ref, int> use_count;
  for (const Ref ref : program.outputs) ++use_count[ref];
  for (const Op& op : program.ops) {
    for (const Ref ref : operands(op)) ++use_count[ref];
  }
  std::size_t temporaries = 0;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    const Ref ref = op_ref(i);
    const Expression value = spell_op(program.ops[i], values);
    // Only a value that the very next step consumes can be chained without reordering anything.
    const std::vector<Ref> next =
        i + 1 < program.ops.size() ? operands(program.ops[i + 1]) : program.outputs;
    if (use_count[ref] == 1 && std::count(next.begin(), next.end(), ref) == 1 &&
        value.text.size() <= kLongestChain) {
      values[ref] = value;
    } else if (use_count[ref] == 0) {
      text += cat("    ", value.text, '\n');
    } else {
      values[ref] = {cat('t', temporaries++)};
      text += cat("    ", values[ref].text, " = ", value.text, '\n');
    }
  }
  if (program.outputs.empty()) return text;
  return cat(text, "    return ", join(program.outputs, ", ", ArgSpeller{values, true}), '\n');
}

std::string render_calls(const Program& program) {
  return "def make_calls(device):\n" + join(program.calls, "\n", render_call);
}

std::string python_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const auto byte = static_cast<std::uint8_t>(c);
    if (c == '"' || c == '\\') out += '\\';
    out += byte < 0x20 || byte == 0x7f ? "\\x" + to_hex({byte}) : std::string(1, c);
  }
  return out + '"';
}

std::string python_number(Real value, DType dtype) {
  std::string text = spell_number(value, dtype);
  return std::isfinite(value) ? text : cat("float(\"", text, "\")");
}

}  // namespace viewfuzz
