#include "python/plain_calls.h"

#include <algorithm>

#include "ir/phrases.h"
#include "ops/real_sizes.h"
#include "python/render.h"
#include "python/render_phrases.h"

namespace viewfuzz {
namespace {

// Numbers that go up by one from `first`. After `period` of them, if that is set, they start again.
struct Ramp {
  Real first = 0;
  Real least = 0;
  std::int64_t period = 0;
};

std::optional<Ramp> ramp_in(const Buffer& buffer) {
  if (is_complex(buffer.dtype) || is_bool(buffer.dtype) || is_storage_only(buffer.dtype) ||
      numel(buffer) < 3)
    return std::nullopt;
  const auto at = [&](std::int64_t i) {
    return decode(bits_at(buffer.data.data(), i, buffer.dtype), buffer.dtype);
  };
  Ramp ramp{at(0)};
  for (std::int64_t i = 1; i < numel(buffer); ++i) {
    if (!(std::abs(at(i)) < 1e6) || at(i) != std::floor(at(i))) return std::nullopt;
    if (ramp.period == 0 && at(i) < at(i - 1))
      ramp = {ramp.first, at(i), static_cast<std::int64_t>(at(i - 1) - at(i)) + 1};
  }
  for (std::int64_t i = 0; i < numel(buffer); ++i) {
    const Real next = ramp.first + static_cast<Real>(i);
    if (at(i) != (ramp.period == 0 ? next : std::fmod(next - ramp.least, ramp.period) + ramp.least))
      return std::nullopt;
  }
  return ramp;
}

std::string plain_buffer(const Program& program, const Call& call, std::size_t index,
                         const Shape& shape, const std::string& device) {
  const Buffer& buffer = call.buffers[index];
  const bool is_usual = buffer.dtype == DType::float32 || buffer.dtype == DType::int64;
  const std::string dtype = cat(", dtype=", python_dtype(buffer.dtype));
  const std::string on_device = device == "cpu" ? "" : cat(", device=", python_string(device));
  if (has_real_sizes(program))
    return cat("torch.randint(", is_bool(buffer.dtype) ? 2 : 3, ", ", python_tuple(shape), dtype,
               on_device, ')');
  if (const std::optional<Ramp> ramp = ramp_in(buffer)) {
    const auto number = [&](Real value) {
      return python_number(value, is_float(buffer.dtype) ? DType::float64 : DType::int64);
    };
    const Real first = ramp->first - ramp->least;
    const std::string range =
        cat("torch.arange(", number(first), ", ", number(first + numel(buffer)));
    const std::string view = shape.size() == 1 ? "" : cat(".view(", join(shape, ", "), ')');
    if (ramp->period == 0) return cat(range, is_usual ? "" : dtype, on_device, ')', view);
    return cat('(', range, on_device, ") % ", ramp->period, " + ", number(ramp->least), ").to(",
               python_dtype(buffer.dtype), ')', view);
  }
  return spell_buffer(buffer, shape, device == "cpu" ? "" : python_string(device));
}

std::string plain_inputs(const Program& program, const Call& call, const std::string& device) {
  const RealSizes& sizes = program.compile.real_sizes;
  std::string text;
  for (std::size_t b = 0; b < call.buffers.size(); ++b) {
    const auto input = std::ranges::find(call.inputs, b, &Input::buffer);
    const bool is_sole =
        input != call.inputs.end() && owns_buffer(call, input - call.inputs.begin());
    const Shape shape = buffer_shape(call, b, sizes);
    text += cat(buffer_name(call, b), " = ", plain_buffer(program, call, b, shape, device),
                is_sole && input->requires_grad ? ".requires_grad_()\n" : "\n");
  }
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (first_equal_input(call, i) == i && !owns_buffer(call, i))
      text += cat(input_name(call, i), " = ", spell_view(call, call.inputs[i], sizes), '\n');
  }
  return text;
}

std::string plain_backward(const Program& program, bool weighs) {
  if (!weighs && program.outputs.size() == 1) return "out.sum().backward()\n";
  const char* outputs = program.outputs.size() == 1 ? "[out]" : "out";
  if (!weighs) return cat("sum(t.sum().real for t in ", outputs, ").backward()\n");
  return cat("for i, t in enumerate(", outputs,
             "):\n"
             "    if t.requires_grad:\n"
             "        weights = (torch.arange(t.numel(), device=t.device) + i) % 3 + 1\n"
             "        t.backward(weights.view(t.shape).to(t.dtype), retain_graph=True)\n");
}

}  // namespace

std::string plain_output(const Program& program, std::size_t index) {
  return program.outputs.size() == 1 ? "out" : cat("out[", index, ']');
}

std::string render_plain_calls(const Program& program, const PlainCalls& how) {
  const std::vector<std::string> globals = python_globals(program);
  std::string text = globals.empty() ? "" : cat("global ", join(globals, ", "), '\n');
  if (has_real_sizes(program)) text += "torch.manual_seed(0)\n";
  for (std::size_t c = 0; c < program.calls.size(); ++c) {
    const Call& call = program.calls[c];
    text += plain_inputs(program, call, how.device);
    for (const std::string& line : python_assignments(program, c)) text += line + '\n';
    if (any_form(program, &Form::is_random) || any_form(program, &Form::is_seeded))
      text += cat("torch.manual_seed(", c, ")\n");
    std::vector<std::string> arguments;
    for (std::size_t i = 0; i < call.inputs.size(); ++i)
      arguments.push_back(input_name(call, first_equal_input(call, i)));
    for (std::string& name : python_parameters(program)) arguments.push_back(std::move(name));
    std::string lines =
        cat(program.outputs.empty() ? "" : "out = ", "function(", join(arguments, ", "), ")\n");
    if (!program.outputs.empty() && std::ranges::any_of(call.inputs, &Input::requires_grad))
      lines += plain_backward(program, how.weighs_gradients);
    text += call.mode.empty() ? lines : cat("with ", call.mode, ":\n", indent(lines, "    "));
  }
  return text;
}

}  // namespace viewfuzz
