// Sends values between a process and its fork. Both run the same binary, so plain data goes as raw
// bytes and arrives bit for bit.
#pragma once

#include <span>
#include <tuple>

#include "base/process.h"
#include "ir/program.h"

namespace viewfuzz {

// The members of a program. A structured binding stops compiling if its struct gains one.

inline auto members_of(Op::Twin& twin) {
  auto& [position, arg] = twin;
  return std::tie(position, arg);
}

inline auto members_of(Op::PassThrough& pass_through) {
  auto& [keywords, several] = pass_through;
  return std::tie(keywords, several);
}

inline auto members_of(RecordedTensor& tensor) {
  auto& [shape, strides, data, errors] = tensor;
  return std::tie(shape, strides, data, errors);
}

inline auto members_of(UserCall::Operand& operand) {
  auto& [before, after, any_strides] = operand;
  return std::tie(before, after, any_strides);
}

inline auto members_of(UserCall& call) {
  auto& [module, function, keywords, operands, result, several] = call;
  return std::tie(module, function, keywords, operands, result, several);
}

inline auto members_of(Op& op) {
  auto& [schema, args, pick, graph_break, twin, pass_through, user, passed] = op;
  return std::tie(schema, args, pick, graph_break, twin, pass_through, user, passed);
}

inline auto members_of(Buffer& buffer) {
  auto& [dtype, data] = buffer;
  return std::tie(dtype, data);
}

inline auto members_of(Input& input) {
  auto& [buffer, layout, conj, neg, requires_grad, quantized] = input;
  auto& [dtype, shape, strides, offset] = layout;
  return std::tie(buffer, dtype, shape, strides, offset, conj, neg, requires_grad, quantized);
}

inline auto members_of(Call& call) {
  auto& [buffers, inputs, values, mode, passes_others] = call;
  return std::tie(buffers, inputs, values, mode, passes_others);
}

inline auto members_of(Phrase& phrase) {
  auto& [forms, first, ops] = phrase;
  return std::tie(forms, first, ops);
}

inline auto members_of(Program& program) {
  auto& [ops, outputs, calls, compile, python] = program;
  auto& [shapes, switches, disk_cache, settings, real_sizes] = compile;
  return std::tie(ops, outputs, calls, shapes, switches, disk_cache, settings, real_sizes, python);
}

template <typename First, typename Second>
auto members_of(std::pair<First, Second>& pair) {
  return std::tie(pair.first, pair.second);
}

// Thrown when the process at the other end is gone.
struct WireClosed {};

// One end of a socket. It takes plain data, the standard containers below, and any struct for which
// `members_of(value)` gives a tuple of references to all members.
class Wire {
 public:
  explicit Wire(Descriptor socket) : socket_(std::move(socket)) {}

  // Frees each vector once it is sent, so that a large value is never whole in both processes.
  template <typename Value>
  void send(Value value) {
    is_sending_ = true;
    transfer(value);
    flush();
  }

  template <typename Value>
  Value receive() {
    is_sending_ = false;
    Value value{};
    transfer(value);
    return value;
  }

 private:
  // Each of these both sends and receives, so the two directions cannot disagree.
  template <typename Value>
  void transfer(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      transfer_bytes(std::as_writable_bytes(std::span(&value, 1)));
    } else {
      std::apply([this](auto&... members) { (this->transfer(members), ...); }, members_of(value));
    }
  }

  template <typename Item>
  void transfer(std::vector<Item>& items) {
    items.resize(transferred(items.size()));
    if constexpr (std::is_trivially_copyable_v<Item>) {
      transfer_bytes(std::as_writable_bytes(std::span(items)));
    } else {
      for (Item& item : items) transfer(item);
    }
    if (is_sending_) items = std::vector<Item>();
  }

  template <typename Item>
  void transfer(std::optional<Item>& item) {
    if (transferred(item.has_value())) transfer(item ? *item : item.emplace(Item{}));
  }

  template <typename... Choices>
  void transfer(std::variant<Choices...>& choice) {
    const std::size_t chosen = transferred(choice.index());
    std::size_t index = 0;
    const auto select = [&]<typename Choice>(std::type_identity<Choice> /*type*/) {
      if (index++ == chosen && choice.index() != chosen) choice.template emplace<Choice>();
    };
    (select(std::type_identity<Choices>{}), ...);
    std::visit([this](auto& value) { this->transfer(value); }, choice);
  }

  template <typename Key, typename Item>
  void transfer(std::map<Key, Item>& map) {
    std::vector<std::pair<Key, Item>> entries(map.begin(), map.end());
    transfer(entries);
    map = {entries.begin(), entries.end()};
  }

  void transfer(std::string& text);
  void transfer(std::set<std::string>& texts);

  // The value as the sender has it.
  template <typename Plain>
  Plain transferred(Plain value) {
    transfer(value);
    return value;
  }

  void transfer_bytes(std::span<std::byte> bytes);
  void write_all(std::span<const std::byte> bytes) const;
  std::size_t read_some(std::span<std::byte> room) const;
  void flush();

  Descriptor socket_;
  bool is_sending_ = false;
  // A value has many small members, and a system call for each would cost more than the work.
  std::vector<std::byte> unsent_;
  std::vector<std::byte> received_;
  std::size_t consumed_ = 0;  // of received_
};

}  // namespace viewfuzz
