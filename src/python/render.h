// Programs as the Python that a person would write. The worker and the repro script run the same
// text, so a repro cannot differ from what was tested.
#pragma once

#include <limits>
#include <string>
#include <string_view>

#include "ir/program.h"
#include "ir/run_options.h"
#include "numeric/number.h"

namespace viewfuzz {

// "def program(x): ...", which returns nothing, its one output, or a tuple of them.
std::string render_function(const Program& program, std::string_view name = "program",
                            const std::set<std::size_t>& eager_ops = {});

// The function for a person to read, with all else that matters about how it is compiled and
// called. The classes and helpers that its Python names are left to render_module().
std::string render_listing(const Program& program);

// "x: float32[5]; y: int8[2] with strides (2,)"
std::string describe_inputs(const Call& call);

// "def make_calls(device): ...", a generator of fresh (buffers, inputs) for each call. With Python
// in the program, its further arguments follow, and a function that describes its variables.
// The data of the calls after the first `watched` go to the device in one copy.
std::string render_calls(const Program& program,
                         std::size_t watched = std::numeric_limits<std::size_t>::max());

// How many calls a worker makes one by one. With shortcuts, it makes the rest in bulk.
inline constexpr std::size_t kWatchedCalls = 3;
std::size_t watched_calls(const Program& program, const RunOptions& run_options);

// The options for Inductor, as a dict.
std::string render_options(const Compile& compile);

// All that the worker and a repro have in common: what the ops need, `program`, any `twin`,
// `make_calls` and `compiled(function)`. It expects `torch`, `DEVICE`, `BACKEND`, `quantize` and
// the worker's helpers among its globals.
std::string render_module(const Program& program, const RunOptions& run_options);

// What the ops need above the program, such as a custom op's definition.
std::string render_preludes(const Program& program);

// A tensor that owns its storage. `device` is an expression, or empty for the CPU.
std::string spell_buffer(const Buffer& buffer, const Shape& shape, const std::string& device);

// That of the input that fills the buffer, if one does. Otherwise it is flat.
Shape buffer_shape(const Call& call, std::size_t index, const RealSizes& sizes);

// An input as a view of its buffer.
std::string spell_view(const Call& call, const Input& input, const RealSizes& sizes);

// The names that the Python gives to an input and to a buffer.
std::string input_name(const Call& call, std::size_t index);
std::string buffer_name(const Call& call, std::size_t index);

inline std::string python_dtype(DType dtype) { return cat("torch.", name_of(dtype)); }

// A string literal that holds any text.
std::string python_string(std::string_view text);

// A triple-quoted one that keeps the text readable.
std::string python_block_string(const std::string& text);

// A literal for a value of this dtype.
std::string python_number(Real value, DType dtype);

// "(2, 3)", "(2,)" or "()".
template <typename Range>
std::string python_tuple(const Range& items) {
  return cat('(', join(items, ", "), std::size(items) == 1 ? ",)" : ")");
}

}  // namespace viewfuzz
