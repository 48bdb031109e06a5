// A program: a straight line of ATen calls, the values it returns, and the calls to make to it.
#pragma once

#include <compare>
#include <complex>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "ir/layout.h"
#include "ir/text.h"

namespace viewfuzz {

// No tensor or buffer of a valid program has more elements than this.
inline constexpr std::int64_t kMaxElements = std::int64_t{1} << 22;

// A value: an input of the program, or the result of one of its ops.
struct Ref {
  enum class Source : std::uint8_t { input, op };
  Source source = Source::input;
  std::size_t index = 0;

  auto operator<=>(const Ref&) const = default;
};

inline Ref input_ref(std::size_t index) { return {Ref::Source::input, index}; }
inline Ref op_ref(std::size_t index) { return {Ref::Source::op, index}; }
inline bool is_input(Ref ref) { return ref.source == Ref::Source::input; }

using None = std::monostate;
using Arg = std::variant<None, Ref, std::vector<Ref>, bool, std::int64_t, double,
                         std::complex<double>, Shape, DType>;
using Args = std::vector<Arg>;

// One ATen call. It defines one value; for an in-place op that is its first argument again.
struct Op {
  std::string schema;     // "aten::view.dtype"
  Args args;              // in the schema's order; trailing defaults may be left out
  std::int64_t pick = 0;  // for an op with several results, the one it stands for

  bool operator==(const Op&) const = default;
};

// Memory that the caller owns, with its contents before the call.
struct Buffer {
  DType dtype = DType::float32;
  Bytes data;

  bool operator==(const Buffer&) const = default;
};

// An argument of the program: a view of a buffer, possibly in another dtype.
struct Input {
  std::size_t buffer = 0;
  Layout layout;

  bool operator==(const Input&) const = default;
};

struct Call {
  std::vector<Buffer> buffers;
  std::vector<Input> inputs;

  bool operator==(const Call&) const = default;
};

struct Program {
  std::vector<Op> ops;
  std::vector<Ref> outputs;
  std::vector<Call> calls;  // made in order, to one compiled function

  bool operator==(const Program&) const = default;
};

inline std::int64_t numel(const Buffer& buffer) {
  return std::ssize(buffer.data) / size_of(buffer.dtype);
}

// Whether an input is all of its buffer, in order and in its dtype, and no other input shares it.
bool owns_buffer(const Call& call, std::size_t input);

// The values that an op reads or writes, in the order of its arguments.
std::vector<Ref> operands(const Op& op);

// Pointers to every use of a value, for rewriting.
std::vector<Ref*> uses(Op& op);
std::vector<Ref*> uses(Program& program);

// Throws InvalidProgram unless every op is known, every reference points backwards and every
// input lies inside its buffer. Whether the ops accept their arguments is the reference's to say.
void check_structure(const Program& program);

// Drops the ops marked in `doomed`, which nothing that remains may use.
Program without_ops(Program program, const std::vector<bool>& doomed);

// Drops functional ops whose results go unused, then unused inputs and buffers.
Program pruned(Program program);

}  // namespace viewfuzz
