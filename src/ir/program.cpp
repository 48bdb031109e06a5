#include "ir/program.h"

#include <algorithm>

namespace viewfuzz {
namespace {

// Erases the marked items, and returns the new index of each one that stays.
template <typename Item>
std::vector<std::size_t> erase_marked(std::vector<Item>& items, const std::vector<bool>& dropped) {
  std::vector<std::size_t> moved_to(items.size());
  std::vector<Item> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    moved_to[i] = kept.size();
    if (!dropped[i]) kept.push_back(std::move(items[i]));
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

}  // namespace

std::string_view base_name(std::string_view schema) {
  schema.remove_prefix(schema.rfind(':') + 1);
  return schema.substr(0, schema.find('.'));
}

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
  Op copy{"", op.args};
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

bool has_pass_through(const Program& program) {
  return std::any_of(program.ops.begin(), program.ops.end(),
                     [](const Op& op) { return op.pass_through; });
}

bool has_user_op(const Program& program) {
  return std::ranges::any_of(program.ops, [](const Op& op) { return op.user.has_value(); });
}

bool has_user_writes(const Op& op) {
  return op.user && std::ranges::any_of(op.user->operands, [](const UserCall::Operand& operand) {
           return operand.after.has_value();
         });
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

Program without_ops(Program program, const std::vector<bool>& dropped) {
  for (std::size_t i = 0; i + 1 < program.ops.size(); ++i) {
    if (dropped[i] && program.ops[i].graph_break) program.ops[i + 1].graph_break = true;
  }
  const std::vector<std::size_t> moved_to = erase_marked(program.ops, dropped);
  for (Ref* use : uses(program)) {
    if (!is_input(*use)) use->index = moved_to[use->index];
  }
  const auto place = [&](std::size_t i) {
    return i < moved_to.size() ? moved_to[i] : program.ops.size();
  };
  for (Phrase& phrase : program.python) {
    const std::size_t end = place(phrase.first + phrase.ops);
    phrase.first = place(phrase.first);
    // A block that has lost its ops takes a neighbour, since the bug may be in the block itself.
    if (phrase.ops == 0) continue;
    phrase.ops = std::max<std::size_t>(end - phrase.first, 1);
    if (phrase.first == program.ops.size() && phrase.first > 0) --phrase.first;
  }
  std::ranges::stable_sort(program.python, {}, &Phrase::first);
  return program;
}

Program pruned(Program program) {
  std::vector<bool> dead(program.ops.size(), true);
  std::vector<bool> unused(program.calls.front().inputs.size(), true);
  const auto keep = [&](Ref ref) { (is_input(ref) ? unused : dead)[ref.index] = false; };
  std::for_each(program.outputs.begin(), program.outputs.end(), keep);
  for (std::size_t i = program.ops.size(); i-- > 0;) {
    if (writes(program.ops[i]) || has_user_writes(program.ops[i])) dead[i] = false;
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
  std::erase_if(program.compile.real_sizes, [&](const auto& entry) {
    return std::ranges::none_of(program.calls.front().inputs, [&](const Input& input) {
      return std::ranges::count(input.layout.shape, entry.first) > 0;
    });
  });
  return program;
}

}  // namespace viewfuzz
