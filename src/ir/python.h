// Programs as the Python that a person would write. The worker runs this very text, so a repro
// cannot drift from what was judged.
#pragma once

#include <string>
#include <string_view>

#include "ir/number.h"
#include "ir/program.h"

namespace viewfuzz {

// "def program(x): ...", which returns nothing, its one output, or a tuple of them.
std::string render_function(const Program& program);

// "def make_calls(device): ...", a generator of fresh (buffers, inputs) for each call.
std::string render_calls(const Program& program);

// The names that those two give to an input and to a buffer.
std::string input_name(const Call& call, std::size_t index);
std::string buffer_name(const Call& call, std::size_t index);

// A string literal that holds any text.
std::string python_string(std::string_view text);

// A literal for a value of this dtype.
std::string python_number(Real value, DType dtype);

// "(2, 3)", "(2,)" or "()".
template <typename Range>
std::string python_tuple(const Range& items) {
  return cat('(', join(items, ", "), std::size(items) == 1 ? ",)" : ")");
}

}  // namespace viewfuzz
