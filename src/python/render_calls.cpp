// The Python that builds a program's inputs.
#include <algorithm>
#include <cmath>

#include "ir/phrases.h"
#include "ops/real_sizes.h"
#include "python/render.h"
#include "python/render_phrases.h"

namespace viewfuzz {
namespace {

constexpr std::int64_t kMaxSpelledElements = 96;
constexpr std::size_t kWidestElement = 16;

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

// Appends the buffer to `bulk`, which is the tensor `data`.
std::string spell_in_bulk(const Buffer& buffer, const Shape& shape, Bytes& bulk) {
  const std::size_t start = bulk.size();
  bulk.insert(bulk.end(), buffer.data.begin(), buffer.data.end());
  const std::string slice = cat("data[", start, ':', bulk.size(), ']');
  bulk.resize((bulk.size() + kWidestElement - 1) / kWidestElement * kWidestElement);
  return cat(slice, ".view(", python_dtype(buffer.dtype), ").view(", python_tuple(shape),
             ").clone()");
}

// The tensor of a buffer, in the shape of the input that fills it, if one does.
std::string spell_data(const Call& call, std::size_t index, const RealSizes& sizes, Bytes* bulk) {
  const Buffer& buffer = call.buffers[index];
  const Shape shape = buffer_shape(call, index, sizes);
  if (!sizes.empty()) {
    return cat("whole_numbers(", python_tuple(shape), ", ", python_dtype(buffer.dtype),
               ", device, seed=", index, ')');
  }
  return bulk == nullptr || buffer.data.empty() ? spell_buffer(buffer, shape, "device")
                                                : spell_in_bulk(buffer, shape, *bulk);
}

// The generator is suspended inside the mode, so the call and its backward pass run under it.
std::string spell_python_call(const Program& program, std::size_t index, const std::string& yield) {
  std::vector<std::string> lines = python_assignments(program, index);
  if (any_form(program, &Form::is_random) || any_form(program, &Form::is_seeded))
    lines.push_back(cat("torch.manual_seed(", index, ')'));
  const std::string& mode = program.calls[index].mode;
  if (!mode.empty()) lines.push_back(cat("with ", mode, ':'));
  const std::string state = join(needed_by(program).variables, ", ", [](const Variable* one) {
    return cat('"', one->name, "\": ", one->name);
  });
  lines.push_back(cat(mode.empty() ? "" : "    ", yield, ", ",
                      python_tuple(python_parameters(program)), ", lambda: describe_state({", state,
                      "})"));
  return indent(join(lines, "\n"), "    ");
}

std::string render_call(const Program& program, std::size_t index, Bytes* bulk) {
  const Call& call = program.calls[index];
  const RealSizes& sizes = program.compile.real_sizes;
  std::string text;
  std::vector<std::string> buffers;
  std::vector<std::string> inputs;
  for (std::size_t b = 0; b < call.buffers.size(); ++b) {
    const std::optional<std::size_t> input = sole_input(call, b);
    buffers.push_back(buffer_name(call, b));
    std::string tensor = spell_data(call, b, sizes, bulk);
    if (input && call.inputs[*input].quantized) tensor = cat("quantize(", tensor, ')');
    if (input && call.inputs[*input].requires_grad) tensor += ".requires_grad_()";
    text += cat("    ", buffers.back(), " = ", tensor, '\n');
  }
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    const Input& input = call.inputs[i];
    const std::size_t first = first_equal_input(call, i);
    inputs.push_back(input_name(call, first));
    if (first == i && !sole_input(call, input.buffer)) {
      text += cat("    ", inputs.back(), " = ", spell_view(call, input, sizes), '\n');
    }
  }
  const std::string yield = cat("yield [", join(buffers, ", "), "], [", join(inputs, ", "), ']');
  return text + (has_python(program) ? spell_python_call(program, index, yield)
                                     : cat("    ", yield, '\n'));
}

}  // namespace

// The bits of a NaN survive only as raw bytes.
std::string spell_buffer(const Buffer& buffer, const Shape& shape, const std::string& device) {
  const std::string dtype = python_dtype(buffer.dtype);
  const std::string end = device.empty() ? ")" : cat(", device=", device, ')');
  if (buffer.data.empty()) {
    return cat("torch.zeros(", python_tuple(shape), ", dtype=", dtype, end);
  }
  if (const Buffer part = repeated_part(buffer); numel(part) < numel(buffer)) {
    const std::int64_t times = (numel(buffer) + numel(part) - 1) / numel(part);
    return cat(spell_buffer(part, {numel(part)}, device), ".view(torch.uint8).repeat(", times,
               ").view(", dtype, ")[:", numel(buffer), "].view(", python_tuple(shape), ").clone()");
  }
  if (numel(buffer) > kMaxSpelledElements || has_nan(buffer) || buffer.dtype == DType::uint64) {
    return cat("torch.frombuffer(bytearray.fromhex(\"", to_hex(buffer.data), "\"), dtype=", dtype,
               ").view(", python_tuple(shape),
               device.empty() ? ").clone()" : cat(").to(", device, ", copy=True)"));
  }
  std::size_t next = 0;
  return cat("torch.tensor(", spell_elements(buffer, shape, next), ", dtype=", dtype, end);
}

std::string spell_view(const Call& call, const Input& input, const RealSizes& sizes) {
  const Layout layout = sizes.empty() ? input.layout : at_real_sizes(input.layout, sizes);
  const bool retyped = layout.dtype != call.buffers[input.buffer].dtype;
  return cat(buffer_name(call, input.buffer),
             retyped ? cat(".view(", python_dtype(layout.dtype), ')') : "", ".as_strided(",
             python_tuple(layout.shape), ", ", python_tuple(layout.strides), ", ", layout.offset,
             ')', input.conj ? ".conj()" : "", input.neg ? "._neg_view()" : "",
             input.requires_grad ? ".requires_grad_()" : "");
}

std::string input_name(const Call& call, std::size_t index) {
  constexpr std::string_view letters = "xyz";
  return call.inputs.size() <= letters.size() ? cat(letters[index]) : cat('x', index);
}

std::string buffer_name(const Call& call, std::size_t index) {
  if (const auto input = sole_input(call, index)) return input_name(call, *input);
  return call.buffers.size() == 1 ? "base" : cat("base", index);
}

Shape buffer_shape(const Call& call, std::size_t index, const RealSizes& sizes) {
  const std::optional<std::size_t> sole = sole_input(call, index);
  if (sizes.empty())
    return sole ? call.inputs[*sole].layout.shape : Shape{numel(call.buffers[index])};
  const Layout real =
      at_real_sizes(std::ranges::find(call.inputs, index, &Input::buffer)->layout, sizes);
  return sole ? real.shape : Shape{extent(real)};
}

std::size_t watched_calls(const Program& program, const RunOptions& run_options) {
  const bool is_plain =
      !has_python(program) && !has_real_sizes(program) && !any_input(program, &Input::quantized);
  return run_options.shortcuts && is_plain ? kWatchedCalls : program.calls.size();
}

std::string render_calls(const Program& program, std::size_t watched) {
  std::string text = "def make_calls(device):\n";
  if (const std::vector<std::string> names = python_globals(program); !names.empty())
    text += cat("    global ", join(names, ", "), '\n');
  std::string rest;
  Bytes bulk;
  for (std::size_t c = 0; c < program.calls.size(); ++c) {
    (c < watched ? text : rest) +=
        (c > 0 ? "\n" : "") + render_call(program, c, c < watched ? nullptr : &bulk);
  }
  if (!bulk.empty()) {
    text += cat("\n    data = torch.frombuffer(bytearray.fromhex(\"", to_hex(bulk),
                "\"), dtype=torch.uint8).to(device)\n");
  }
  return text + rest;
}

}  // namespace viewfuzz
