// The parameters of an op, declared in the notation of torch's native_functions.yaml:
//
//   "Tensor self, Dim[1]? dim, bool keepdim=False, *, ScalarType? dtype=None"
//
// `?` lets an argument be None, `=` gives a default and makes it optional, and Python passes those
// after `*` by keyword. Validation, printing, mutation and reduction all read this declaration.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"

namespace viewfuzz {

// Each comment is the type as it is declared. A list with a length, like `int[1]`, may be spelled
// in Python as a single number. An `int` or a `Scalar` may be read off a shape, as in x.shape[0].
enum class ArgType : std::uint8_t {
  tensor,              // Tensor
  tensor_list,         // Tensor[]
  tensor_or_scalar,    // Tensor|Scalar
  tensor_or_int_list,  // Tensor|int[]
  scalar,              // Scalar: a number that the op computes with
  integer,             // int: a size, index, step or count
  int_list,            // int[]
  dim,                 // Dim: an int that names a dim, which the reducer renumbers
  dim_list,            // Dim[]
  floating,            // float
  float_list,          // float[]
  reduction,           // Reduction: 0, 1 or 2, for a loss's "none", "mean" and "sum"
  boolean,             // bool
  text,                // str
  dtype,               // ScalarType
};

inline constexpr std::array<std::string_view, 3> kReductionNames{"none", "mean", "sum"};

struct Parameter {
  std::string name;
  ArgType type = ArgType::tensor;
  bool accepts_none = false;
  bool accepts_bare_item = false;  // Python takes `0` for the list `(0,)`
  bool is_keyword_only = false;
  std::optional<Arg> default_value;
};

// The optional ones come last, so a call may leave out any number of trailing arguments.
struct Parameters : std::vector<Parameter> {
  Parameters() = default;

  // Implicit, so that a table entry is just the text. Throws std::logic_error if it is malformed.
  Parameters(const char* declaration);

  std::size_t required() const;
};

bool accepts(const Parameter& parameter, const Arg& arg);

// Throws InvalidProgram, naming the op and the argument, if one is missing, unknown or mistyped.
void check_against(const Parameters& parameters, const Op& op);

}  // namespace viewfuzz
