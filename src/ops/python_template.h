// How a table entry spells its op in Python. A template is Python with these fields in it:
//
//   ...         all arguments that no other field shows, as the op's parameters declare them
//   {1}         argument 1; a list of one item stands bare, as in x.view(4)
//   {1,} {[1]}  argument 1, a list, as a tuple or in square brackets
//   {dtype=3}   ", dtype=" and argument 3, or nothing if that is at its default
//   {slice}     a subscript made of arguments 1 to 4: dim, start, end and step
//   {select}    a subscript made of arguments 1 and 2: dim and an integer
//   {index}     the same with an index tensor or list
//   {pick}      which of several results the op stands for
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ops/parameters.h"

namespace viewfuzz {

struct TemplatePiece {
  enum class Kind : std::uint8_t {
    text,
    argument,
    tuple,
    list,
    optional,
    slice,
    select,
    index,
    pick,
  };

  Kind kind = Kind::text;
  std::string_view text;     // literal Python, or the keyword of an optional argument
  std::size_t position = 0;  // of the first argument that it shows
  std::size_t count = 0;     // how many arguments it shows
};

// The pieces point into `python`. Throws std::logic_error for a field that is none of the above.
std::vector<TemplatePiece> parse_template(std::string_view python);

// The template with fields in place of "...": "{0}.sum(...)" gives "{0}.sum({1}{keepdim=2})".
std::string expand_template(std::string_view python, const Parameters& parameters);

// Throws std::logic_error unless an expanded template shows every parameter and no other, the
// optional ones as optional, and the keyword-only ones by keyword.
void check_template(std::string_view python, const Parameters& parameters);

}  // namespace viewfuzz
