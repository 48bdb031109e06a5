// The op table. Each op is declared once, under table/, with its parameters, its Python spelling,
// how to draw its arguments, and the rule for its envelope: the values that a correct compiler may
// give each element.
#pragma once

#include <array>
#include <bitset>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"
#include "numeric/interval.h"
#include "ops/definition.h"
#include "ops/draw.h"
#include "ops/numerics.h"
#include "ops/parameters.h"

namespace viewfuzz {

// A profile gives each family a weight, and the generator picks a family before it picks an op.
enum class Family : std::uint8_t {
  bitcast,
  complex,
  view,
  write,
  arithmetic,
  copy,
  index,
  product,
  // What models are made of; see models/.
  activation,
  softmax,
  norm,
  attention,
  convolution,
  loss,
  order
};
inline constexpr std::size_t kFamilies = 15;

inline bool is_for_models(Family family) { return family >= Family::activation; }

// One element of each tensor and scalar argument, converted to the op's common dtype.
template <typename Element>
struct Operands {
  std::array<Element, 4> elements;
  DType precision = DType::float32;  // the dtype that the arithmetic is done in
  DType dtype = DType::float32;      // the common one
  DType narrowest = DType::float32;  // of that one and the float tensors', which backward may use
  std::string_view mode;             // the op's text argument
  std::bitset<4> given;              // which elements are not None

  bool has(std::size_t i) const { return given[i]; }
  const Element& operator[](std::size_t i) const { return elements[i]; }
};

using RealOperands = Operands<Interval>;
using ComplexOperands = Operands<ComplexInterval>;

// A pointwise op over intervals: the unrounded result, with the error of any approximation. The
// reference adds rounding and the flushing of denormals.
using Formula = std::function<Interval(const RealOperands&)>;
using ComplexFormula = ComplexInterval (*)(const ComplexOperands&);

// The partial derivative of a pointwise op with respect to operand `k`. It is real for real
// operands.
using Slope = std::function<ComplexInterval(std::size_t k, const ComplexOperands&)>;

// A reduction over intervals. It bounds the result for any order of the terms, accumulated in
// `precision`.
using Fold = Interval (*)(std::span<const Interval> terms, DType precision);

// The partial derivative of a reduction with respect to its `k`th term.
using Share = Interval (*)(std::size_t k, std::span<const Interval> terms, DType dtype);

struct Rule {
  enum class Kind : std::uint8_t {
    move,       // a view, a bitcast, or a copy or cast of elements and scalar arguments
    pointwise,  // `formula` for floats, `complex` for complex numbers, LibTorch for integers
    reduce,     // `fold` over the dims in argument 1, or `locate` for a result of indices
    scan,       // `fold` over each prefix of the dim in argument 1
    scatter,    // the last argument is written where the op `gather` would read
    product,    // a matrix product
    count,      // integers that depend on no tensor's data, as from torch.arange
    unwritten,  // uninitialized memory, as from torch.empty
    metadata,   // changes the shape or strides of its first argument in place
    probed,     // a pass-through op: the envelope is measured by perturbing its operands
  };

  Kind kind = Kind::move;
  Formula formula = nullptr;
  ComplexFormula complex = nullptr;
  Slope slope = nullptr;  // without one, gradients through the op are unchecked
  Fold fold = nullptr;
  Fold locate = nullptr;
  Share share = nullptr;
  std::string_view gather;
  bool accumulates = false;   // a scatter adds to what is there
  bool can_overflow = false;  // for integers, the formula or fold tells whether the result wraps
};

struct OpInfo {
  // The op's name and overload, as in "aten::view.dtype". An op without `define` is called in
  // LibTorch by this name.
  std::string schema;

  // "Tensor self, Dim[] dims". For an op that LibTorch runs, they are the first of its own, by the
  // same names. parameters.h has the notation.
  Parameters parameters;

  // "torch.cat(...)" or "{0} + {1}"; python_template.h has the notation. Empty stands for the
  // tensor method of the op's name. In op_table(), every template is expanded.
  std::string python;

  // Ops that a compiler handles alike share a role, such as "view", so that their failures are
  // grouped. Empty means the op's own name, which its in-place variant shares.
  std::string_view role;

  Family family = Family::arithmetic;
  double weight = 1;            // within the family; 0 for an op that only motifs use
  bool is_statement = false;    // the Python has no value
  bool takes_gradients = true;  // autograd supports it
  std::string_view needs;       // a capability from src/runtime/probes.py, if it needs one
  std::string_view prelude;     // Python that must come before the program
  Rule rule;

  // A decomposition into other ops of the table, which the reference runs instead. It returns the
  // op's result.
  Operand (*define)(Definition&, const Args&) = nullptr;

  // In place of a rule: the result's envelope and derivatives, worked out from other ops and single
  // numbers. LibTorch has run the op by then, so its arguments are valid.
  std::function<Operand(Numerics&, const Op&)> envelope;

  // The positions of arguments that `envelope` writes to, such as running statistics.
  std::vector<std::size_t> updates;

  // Throws InvalidProgram for arguments with undefined behaviour, before LibTorch sees them.
  void (*require)(Definition&, const Args&) = nullptr;

  // Draws arguments. The generator discards those that torch refuses, so they need not be valid.
  std::function<Args(Draw&)> propose;
};

const std::vector<OpInfo>& op_table();

// Throws InvalidProgram for a schema that is not in the table. Pass-through ops share an entry
// without parameters.
const OpInfo& op_info(const Op& op);

// Throws InvalidProgram, naming the op and the argument, unless the arguments fit its parameters.
void check_arguments(const Op& op);

// An argument by its name, or its default if it is left out. The op must pass check_arguments().
// This and set_argument() throw InvalidProgram if the op has no such parameter.
const Arg& argument_of(const Op& op, std::string_view name);

// Optional arguments before this one are filled in with their defaults, and trailing defaults are
// left out, so that equal calls are equal ops.
void set_argument(Op& op, std::string_view name, Arg value);

std::string_view role_of(const Op& op);

bool has_several_results(const Op& op);

// The tensors at its `updates`, or those that a user's op writes to.
std::vector<Ref> updated_operands(const Op& op);

// Whether some op needs Python before the program, such as a custom op's definition.
bool has_prelude(const Program& program);

// The parts of the table.
std::vector<OpInfo> view_ops();
std::vector<OpInfo> reinterpreting_ops();
std::vector<OpInfo> movement_ops();
std::vector<OpInfo> pointwise_ops();
std::vector<OpInfo> library_function_ops();
std::vector<OpInfo> reduction_ops();
std::vector<OpInfo> strided_ops();
std::vector<OpInfo> constant_ops();
std::vector<OpInfo> division_ops();
std::vector<OpInfo> indexing_ops();
std::vector<OpInfo> subscript_ops();
std::vector<OpInfo> assignment_ops();
std::vector<OpInfo> product_ops();
std::vector<OpInfo> quantized_ops();
std::vector<OpInfo> extension_ops();
std::vector<OpInfo> function_ops();
std::vector<OpInfo> activation_ops();
std::vector<OpInfo> softmax_ops();
std::vector<OpInfo> norm_ops();
std::vector<OpInfo> attention_ops();
std::vector<OpInfo> convolution_ops();
std::vector<OpInfo> window_ops();
std::vector<OpInfo> loss_ops();
std::vector<OpInfo> embedding_ops();
std::vector<OpInfo> order_ops();

// Proposals that several parts share: (tensor, dim, start, end, step), and (tensor, dim, dim).
Args propose_slice(Draw& draw, const Operand& x);
Args propose_two_dims(Draw& draw);

// (tensor, dim, index), where the index is a vector or a Python list, and such an index as a
// tensor.
Args propose_subscript(Draw& draw, const Axis& axis, bool distinct);
Operand index_argument(Definition& d, const Arg& arg);

// Throws UndefinedBehaviour if a source overlaps the destination. A decomposed write has to check
// this itself, since its steps read a source before they write.
void require_no_overlap(Definition& d, const Operand& destination, std::span<const Arg> sources);

// The product of a tensor and an op's `alpha`. Throws InvalidProgram if that changes the dtype,
// since torch refuses such an alpha.
Operand times_alpha(Definition& d, const Arg& x, const Arg& alpha);

// torch leaves a shift undefined if its count is negative, or the promoted dtype's width or more.
void require_defined_shift(Definition& d, const Args& args);

// Throws InvalidProgram unless the argument is a list of integers.
const Shape& list_argument(const Arg& arg);

// The shape that a slice with these arguments has.
Shape sliced_shape(const Operand& x, const Args& slice);

}  // namespace viewfuzz
