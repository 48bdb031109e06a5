// A program: a straight line of ATen calls, the values it returns, and the calls to make to it.
#pragma once

#include <compare>
#include <complex>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/text.h"
#include "ir/layout.h"

namespace viewfuzz {

// No tensor or buffer of a valid program has more elements than this.
inline constexpr std::int64_t kMaxElements = std::int64_t{1} << 23;

// A value: an input of the program, or the result of one of its ops.
struct Ref {
  // A local value is a step inside an op's definition. No program names one.
  enum class Source : std::uint8_t { input, op, local };
  Source source = Source::input;
  std::size_t index = 0;

  auto operator<=>(const Ref&) const = default;
};

inline Ref input_ref(std::size_t index) { return {Ref::Source::input, index}; }
inline Ref op_ref(std::size_t index) { return {Ref::Source::op, index}; }
inline bool is_input(Ref ref) { return ref.source == Ref::Source::input; }

// A number that is read off a tensor's shape when the program runs: of.shape[dim] // divisor +
// plus. Without a tensor it is just `plus`.
struct Size {
  std::optional<Ref> of;
  std::int64_t dim = 0;
  std::int64_t divisor = 1;
  std::int64_t plus = 0;

  bool operator==(const Size&) const = default;
};
using Sizes = std::vector<Size>;

// A subscript with a tensor for some dims, as in x[:, i].
using Indices = std::vector<std::optional<Ref>>;

using None = std::monostate;
using Arg =
    std::variant<None, Ref, std::vector<Ref>, bool, std::int64_t, double, std::complex<double>,
                 Shape, DType, std::string, Size, Sizes, Indices, std::vector<double>>;
using Args = std::vector<Arg>;

// Memory that the caller owns, with its contents before the call.
struct Buffer {
  DType dtype = DType::float32;
  Bytes data;

  bool operator==(const Buffer&) const = default;
};

struct RecordedTensor {
  Shape shape;
  Shape strides;
  Buffer data;    // row-major
  Buffer errors;  // how far a compiler may be from each element, in float64; empty for nothing

  bool operator==(const RecordedTensor&) const = default;
};

// A call of the user's own function, with what it was seen to do in eager.
struct UserCall {
  struct Operand {
    RecordedTensor before;
    std::optional<RecordedTensor> after;  // if it is written to
    bool any_strides = false;             // and not only the recorded ones

    bool operator==(const Operand&) const = default;
  };

  std::string module;
  std::string function;               // "mylib.unpack" or "torch.ops.mylib.unpack"
  std::vector<std::string> keywords;  // the names of the last arguments
  std::vector<Operand> operands;
  std::optional<RecordedTensor> result;
  bool several = false;  // that is the one at `pick`

  bool operator==(const UserCall&) const = default;
};

// One call to an op, usually one from the op table. It defines one value; for an in-place op that
// is its first argument again.
struct Op {
  std::string schema;        // "aten::view.dtype"
  Args args;                 // in the order of its parameters; trailing defaults may be left out
  std::int64_t pick = 0;     // for an op with several results, the one it stands for
  bool graph_break = false;  // just before this op

  // The program's twin is a copy with this argument replaced. It is compiled into the disk cache
  // first, to test that the cache's key tells the two apart.
  struct Twin {
    std::size_t position = 0;
    Arg arg;  // never names a value
    bool operator==(const Twin&) const = default;
  };
  std::optional<Twin> twin;

  // Set for a pass-through op: any ATen op from a user's script, called as torch.ops.aten.NAME
  // without an entry in the op table.
  struct PassThrough {
    std::vector<std::string> keywords;  // the names of the last arguments, which need them
    bool several = false;               // it has several results
    bool operator==(const PassThrough&) const = default;
  };
  std::optional<PassThrough> pass_through;

  std::optional<UserCall> user;  // set for an op from --with, whose schema is "user::NAME"

  // This constant is an argument of the function. Calls with `passes_others` give it `arg`.
  std::optional<Twin> passed;

  bool operator==(const Op&) const = default;
};

// An argument of the program: a view of a buffer, possibly in another dtype. Equal inputs of a call
// are one tensor, passed twice.
struct Input {
  std::size_t buffer = 0;
  Layout layout;
  bool conj = false;  // torch's conj and neg bits: elements are conjugated or negated when read
  bool neg = false;
  bool requires_grad = false;  // the call is followed by a backward pass
  bool quantized = false;      // the buffer is handed to the subclass under test

  bool operator==(const Input&) const = default;
};

struct Call {
  std::vector<Buffer> buffers;
  std::vector<Input> inputs;

  // Both are from forms.h. A variable that is not named here has its usual value.
  std::map<std::string, std::string> values;
  std::string mode;

  bool passes_others = false;  // see Op::passed

  bool operator==(const Call&) const = default;
};

// torch.compile's `dynamic` as False, None and True.
enum class Shapes : std::uint8_t { fixed, automatic, dynamic };

// The size that each of a program's small ones stands for; see ops/real_sizes.h.
using RealSizes = std::map<std::int64_t, std::int64_t>;

struct Compile {
  Shapes shapes = Shapes::fixed;
  std::set<std::string> switches;  // from the table in switches.h
  bool disk_cache = false;  // Dynamo is reset between calls, and a private disk cache is kept

  // Other config that a script had set, as in {"inductor.triton.cudagraphs", "True"}.
  std::map<std::string, std::string> settings;

  RealSizes real_sizes;

  bool operator==(const Compile&) const = default;
};

// Python among the ops: a statement before the op `first`, or a block that spells so many ops from
// there on. A block ends with the one around it, and with the program.
struct Phrase {
  std::vector<std::string> forms;  // from forms.h; each is followed by those in its holes
  std::size_t first = 0;
  std::size_t ops = 0;

  bool operator==(const Phrase&) const = default;
};

struct Program {
  std::vector<Op> ops;
  std::vector<Ref> outputs;
  std::vector<Call> calls;  // made in order, to one compiled function
  Compile compile;
  std::vector<Phrase> python;  // by `first`, and a block before what is inside it

  bool operator==(const Program&) const = default;
};

inline std::int64_t numel(const Buffer& buffer) {
  return std::ssize(buffer.data) / size_of(buffer.dtype);
}

// A large buffer that repeats itself is written as its first period. `repeated_part` gives that, or
// else the whole buffer, and `repeated` is its inverse.
Buffer repeated_part(const Buffer& buffer);
Buffer repeated(const Buffer& part, std::int64_t elements);

// Whether an input is all of its buffer, in order and in its dtype, and no other input shares it.
bool owns_buffer(const Call& call, std::size_t input);

// Equal inputs are one tensor. This gives the first of them.
std::size_t first_equal_input(const Call& call, std::size_t input);

// "view" for "aten::view.dtype".
std::string_view base_name(std::string_view schema);

// Whether the op changes its first argument in place.
inline bool writes(const Op& op) { return !op.user && base_name(op.schema).ends_with('_'); }

// Whether it is a user's op that changes any of its operands.
bool has_user_writes(const Op& op);

// The values that an op reads, writes or measures, in the order of its arguments.
std::vector<Ref> operands(const Op& op);

// Pointers to every use of a value, for rewriting.
std::vector<Ref*> uses(Op& op);
std::vector<Ref*> uses(Program& program);

// Whether any input of any call has the flag: `any_input(program, &Input::conj)`.
bool any_input(const Program& program, bool Input::*flag);

bool has_graph_break(const Program& program);
bool has_pass_through(const Program& program);
bool has_user_op(const Program& program);
inline bool has_real_sizes(const Program& program) { return !program.compile.real_sizes.empty(); }

// The program with every twin argument in place, if it has any.
std::optional<Program> twin_of(const Program& program);

// Removes the ops marked in `dropped`, which nothing that remains may use.
Program without_ops(Program program, const std::vector<bool>& dropped);

// Drops functional ops whose results go unused, then unused inputs, buffers and real sizes.
Program pruned(Program program);

}  // namespace viewfuzz
