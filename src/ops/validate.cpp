#include "ops/validate.h"

#include <algorithm>

#include "base/error.h"
#include "ir/json.h"
#include "ir/limits.h"
#include "ir/switches.h"
#include "ops/check_python.h"
#include "ops/op_table.h"
#include "ops/real_sizes.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMaxRank = 16;

void check_input(const Input& input, const Call& call, const std::string& where) {
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) throw InvalidProgram(cat(where, ' ', otherwise));
  };
  const Layout& layout = input.layout;
  const auto in_range = [](std::int64_t n) { return n >= 0 && n <= kMaxElements; };
  require(input.buffer < call.buffers.size(), "names a buffer that does not exist");
  require(layout.shape.size() == layout.strides.size(), "needs one stride for each size");
  require(layout.shape.size() <= kMaxRank, cat("has more than ", kMaxRank, " dims"));
  require(std::all_of(layout.shape.begin(), layout.shape.end(), in_range) &&
              std::all_of(layout.strides.begin(), layout.strides.end(), in_range) &&
              in_range(layout.offset),
          cat("has a size, stride or offset outside 0 to ", kMaxElements));
  std::int64_t elements = 1;
  for (const std::int64_t size : layout.shape) {
    elements *= std::max<std::int64_t>(size, 1);
    require(in_range(elements), cat("has more than ", kMaxElements, " elements"));
  }
  const Buffer& buffer = call.buffers[input.buffer];
  const std::int64_t bytes = std::ssize(buffer.data);
  require(bytes % size_of(layout.dtype) == 0 && bytes % size_of(buffer.dtype) == 0,
          "has a buffer that is not a whole number of elements");
  require(extent(layout) * size_of(layout.dtype) <= bytes, "reaches past the end of its buffer");
  require(!input.conj || is_complex(layout.dtype), "is conjugated, so it must be complex");
  require(!input.neg || is_inexact(layout.dtype), "is negated, so it must be float or complex");
  require(!input.requires_grad || (is_inexact(layout.dtype) && !is_float8(layout.dtype)),
          "requires grad, so it must be float or complex");
  require(!input.quantized || (owns_buffer(call, &input - call.inputs.data()) &&
                               rank(layout) == 2 && is_float(layout.dtype) && !input.requires_grad),
          "is quantized, so it must be a float matrix with a buffer of its own and no gradient");
}

}  // namespace

void check_structure(const Program& program) {
  if (program.calls.empty()) throw InvalidProgram("the program has no calls");
  if (program.ops.empty()) throw InvalidProgram("the program has no ops");
  check_size(program);
  const std::size_t inputs = program.calls.front().inputs.size();
  for (std::size_t c = 0; c < program.calls.size(); ++c) {
    const Call& call = program.calls[c];
    if (call.inputs.size() != inputs) {
      throw InvalidProgram(cat("calls[", c, "] has ", count_of(std::ssize(call.inputs), "input"),
                               ", but calls[0] has ", inputs));
    }
    for (std::size_t i = 0; i < inputs; ++i) {
      check_input(call.inputs[i], call, cat("calls[", c, "].inputs[", i, ']'));
    }
  }
  const auto check_refs = [&](const std::vector<Ref>& refs, std::size_t ops,
                              const std::string& where) {
    for (const Ref ref : refs) {
      if (ref.index >= (is_input(ref) ? inputs : ops)) {
        throw InvalidProgram(
            cat(where, " uses ", is_input(ref) ? 'x' : 't', ref.index, ", which is not defined"));
      }
      if (!is_input(ref) && op_info(program.ops[ref.index]).is_statement) {
        throw InvalidProgram(
            cat(where, " uses t", ref.index, ", but that op is a statement, and has no result"));
      }
    }
  };
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    check_arguments(program.ops[i]);
    if (const std::optional<Op::Twin>& twin = program.ops[i].twin) {
      const Args& args = program.ops[i].args;
      if (!program.compile.disk_cache || twin->position >= args.size() ||
          !operands({"", {twin->arg, args[twin->position]}}).empty()) {
        throw InvalidProgram(
            cat("ops[", i, "].twin must replace a constant by another, and needs the disk cache"));
      }
    }
    check_refs(operands(program.ops[i]), i, cat("ops[", i, ']'));
  }
  check_refs(program.outputs, program.ops.size(), "outputs");
  for (const std::string& name : program.compile.switches) switch_named(name);
  for (const auto& [key, value] : program.compile.settings) check_setting(key, value);
  check_real_sizes(program);
  check_python(program);
}

Program program_from_json(std::string_view text) {
  Program program = parse_program(text);
  check_structure(program);
  return program;
}

}  // namespace viewfuzz
