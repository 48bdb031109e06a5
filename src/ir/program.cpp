#include "ir/program.h"

#include <algorithm>

#include "base/error.h"
#include "ir/limits.h"
#include "ops/op_table.h"
#include "ir/switches.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMaxRank = 16;

// Erases the marked items, and returns the new index of each one that stays.
template <typename Item>
std::vector<std::size_t> erase_marked(std::vector<Item>& items, const std::vector<bool>& doomed) {
  std::vector<std::size_t> moved_to(items.size());
  std::vector<Item> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    moved_to[i] = kept.size();
    if (!doomed[i]) kept.push_back(std::move(items[i]));
  }
  items = std::move(kept);
  return moved_to;
}

void drop_unused_buffers(Call& call) {
  std::vector<bool> unused(call.buffers.size(), true);
  for (const Input& input : call.inputs) unused[input.buffer] = false;
  const std::vector<std::size_t> moved_to = erase_marked(call.buffers, unused);
  for (Input& input : call.inputs) input.buffer = moved_to[input.buffer];
}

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

Buffer repeated_part(const Buffer& buffer) {
  constexpr std::int64_t small = 512;
  constexpr std::int64_t longest_period = 2048;
  const Bytes& data = buffer.data;
  const std::int64_t most = numel(buffer) > small ? std::min(longest_period, numel(buffer) / 2) : 0;
  for (std::int64_t period = 1; period <= most; ++period) {
    const auto second = data.begin() + period * size_of(buffer.dtype);
    if (std::equal(second, data.end(), data.begin())) return {buffer.dtype, {data.begin(), second}};
  }
  return buffer;
}

Buffer repeated(const Buffer& part, std::int64_t elements) {
  Buffer out{part.dtype, Bytes(elements * size_of(part.dtype))};
  for (std::size_t i = 0; i < out.data.size(); ++i) out.data[i] = part.data[i % part.data.size()];
  return out;
}

bool owns_buffer(const Call& call, std::size_t input) {
  const Input& own = call.inputs[input];
  const Buffer& buffer = call.buffers[own.buffer];
  const auto shares_it = [&](const Input& other) { return other.buffer == own.buffer; };
  return !own.conj && !own.neg && own.layout == contiguous_layout(buffer.dtype, own.layout.shape) &&
         numel(own.layout.shape) == numel(buffer) &&
         std::count_if(call.inputs.begin(), call.inputs.end(), shares_it) == 1;
}

std::size_t first_equal_input(const Call& call, std::size_t input) {
  return std::find(call.inputs.begin(), call.inputs.end(), call.inputs[input]) -
         call.inputs.begin();
}

std::vector<Ref*> uses(Op& op) {
  std::vector<Ref*> found;
  for (Arg& arg : op.args) {
    if (auto* ref = std::get_if<Ref>(&arg)) found.push_back(ref);
    if (auto* list = std::get_if<std::vector<Ref>>(&arg)) {
      for (Ref& ref : *list) found.push_back(&ref);
    }
    if (auto* indices = std::get_if<Indices>(&arg)) {
      for (std::optional<Ref>& index : *indices) {
        if (index) found.push_back(&*index);
      }
    }
    if (auto* size = std::get_if<Size>(&arg); size != nullptr && size->of)
      found.push_back(&*size->of);
    if (auto* sizes = std::get_if<Sizes>(&arg)) {
      for (Size& size : *sizes) {
        if (size.of) found.push_back(&*size.of);
      }
    }
  }
  return found;
}

std::vector<Ref*> uses(Program& program) {
  std::vector<Ref*> found;
  for (Op& op : program.ops) {
    for (Ref* use : uses(op)) found.push_back(use);
  }
  for (Ref& output : program.outputs) found.push_back(&output);
  return found;
}

std::vector<Ref> operands(const Op& op) {
  Op copy = op;
  std::vector<Ref> found;
  for (const Ref* use : uses(copy)) found.push_back(*use);
  return found;
}

bool any_input(const Program& program, bool Input::*flag) {
  return std::any_of(program.calls.begin(), program.calls.end(), [&](const Call& call) {
    return std::any_of(call.inputs.begin(), call.inputs.end(),
                       [&](const Input& input) { return input.*flag; });
  });
}

bool has_graph_break(const Program& program) {
  return std::any_of(program.ops.begin(), program.ops.end(),
                     [](const Op& op) { return op.graph_break; });
}

bool has_prelude(const Program& program) {
  return std::any_of(program.ops.begin(), program.ops.end(),
                     [](const Op& op) { return !op_info(op).prelude.empty(); });
}

bool has_pass_through(const Program& program) {
  return std::any_of(program.ops.begin(), program.ops.end(),
                     [](const Op& op) { return op.pass_through; });
}

std::optional<Program> twin_of(const Program& program) {
  if (std::none_of(program.ops.begin(), program.ops.end(), [](const Op& op) { return op.twin; }))
    return std::nullopt;
  Program twin = program;
  for (Op& op : twin.ops) {
    if (op.twin) op.args.at(op.twin->position) = op.twin->arg;
    op.twin.reset();
  }
  return twin;
}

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
}

Program without_ops(Program program, const std::vector<bool>& doomed) {
  for (std::size_t i = 0; i + 1 < program.ops.size(); ++i) {
    if (doomed[i] && program.ops[i].graph_break) program.ops[i + 1].graph_break = true;
  }
  const std::vector<std::size_t> moved_to = erase_marked(program.ops, doomed);
  for (Ref* use : uses(program)) {
    if (!is_input(*use)) use->index = moved_to[use->index];
  }
  return program;
}

Program pruned(Program program) {
  std::vector<bool> dead(program.ops.size(), true);
  std::vector<bool> unused(program.calls.front().inputs.size(), true);
  const auto keep = [&](Ref ref) { (is_input(ref) ? unused : dead)[ref.index] = false; };
  std::for_each(program.outputs.begin(), program.outputs.end(), keep);
  for (std::size_t i = program.ops.size(); i-- > 0;) {
    if (writes(program.ops[i])) dead[i] = false;
    if (dead[i]) continue;
    for (const Ref ref : operands(program.ops[i])) keep(ref);
  }
  program = without_ops(std::move(program), dead);

  std::vector<std::size_t> moved_to;
  for (Call& call : program.calls) {
    moved_to = erase_marked(call.inputs, unused);
    drop_unused_buffers(call);
  }
  for (Ref* use : uses(program)) {
    if (is_input(*use)) use->index = moved_to[use->index];
  }
  return program;
}

}  // namespace viewfuzz
