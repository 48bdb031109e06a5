// The op table. Each op is declared once, under ops/, with how to pick its arguments, how a person
// spells it in Python, and its numeric rule. Generation, printing and judging follow from that.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/draw.h"
#include "ir/interval.h"
#include "ir/program.h"

namespace viewfuzz {

// Programs weigh whole families against each other.
enum class Family : std::uint8_t { bitcast, complex, view, write, arithmetic, copy };
inline constexpr std::size_t kFamilies = 6;

// One element of each tensor and scalar argument, converted to the op's common dtype.
template <typename Element>
struct Operands {
  std::array<Element, 3> elements;
  DType precision = DType::float32;  // the dtype that the arithmetic is done in

  const Element& operator[](std::size_t i) const { return elements[i]; }
};

using RealOperands = Operands<Interval>;
using ComplexOperands = Operands<ComplexInterval>;

// A formula gives the unrounded result, with the error of any approximation. The reference adds
// rounding and flushing.
using Formula = Interval (*)(const RealOperands&);
using ComplexFormula = ComplexInterval (*)(const ComplexOperands&);

// Reduces a run of elements in any order, accumulating in `precision`.
using Fold = Interval (*)(std::span<const Interval> terms, DType precision);

struct Rule {
  enum class Kind : std::uint8_t {
    move,       // a view, a bitcast, or a copy or cast of elements and scalar arguments
    pointwise,  // `formula` for floats, `complex` for complex numbers, LibTorch for integers
    reduce,     // `fold` over the dims in argument 1
    scan,       // `fold` over each prefix of the dim in argument 1
  };
  Kind kind = Kind::move;
  Formula formula = nullptr;
  ComplexFormula complex = nullptr;
  Fold fold = nullptr;
  bool can_overflow = false;  // for integers, the formula or fold tells whether the result wraps
};

struct OpInfo {
  std::string schema;

  // "{0}.view({1})". "{dtype=3}" stands for ", dtype=..." if argument 3 is given, "{pick}" for the
  // result that is picked, and "{slice}" and "{select}" for the subscript that arguments 1 and on
  // describe.
  std::string python;

  // Ops that do the same job for a compiler share a role, and a bug's signature names the role.
  // Empty means the op's own name, which its in-place twin shares.
  std::string_view role;

  Family family = Family::arithmetic;
  double weight = 1;  // within the family
  Rule rule;
  std::function<Args(Draw&)> propose;
};

const std::vector<OpInfo>& op_table();

// Throws InvalidProgram for a schema that is not in the table.
const OpInfo& op_info(const Op& op);

// Throws InvalidProgram unless the op has the arguments that its Python spelling shows.
void check_arguments(const Op& op);

// "view" for "aten::view.dtype".
std::string_view base_name(std::string_view schema);

std::string_view role_of(const Op& op);

bool has_several_results(const Op& op);

// Whether the op changes its first argument in place.
inline bool writes(const Op& op) { return base_name(op.schema).ends_with('_'); }

// The parts of the table.
std::vector<OpInfo> view_ops();
std::vector<OpInfo> reinterpreting_ops();
std::vector<OpInfo> movement_ops();
std::vector<OpInfo> pointwise_ops();
std::vector<OpInfo> library_function_ops();
std::vector<OpInfo> reduction_ops();

}  // namespace viewfuzz
