// Moves all inputs of one dtype to float32, or to the plainest dtype of their own category.
#include <set>

#include "triage/edit.h"
#include "triage/reducer.h"

namespace viewfuzz {
namespace {

Buffer converted(const Buffer& buffer, DType to) {
  const DType from = part_of(buffer.dtype);
  Buffer out{to, {}};
  for (std::size_t i = 0; i < numel(buffer) * parts_in(to); ++i) {
    const std::size_t index = i * parts_in(buffer.dtype) / parts_in(to);
    append_bits(out.data,
                encode(decode(bits_at(buffer.data.data(), index, from), from), part_of(to)), to);
  }
  return out;
}

Program retyped(Program program, DType from, DType to) {
  for (Call& call : program.calls) {
    for (Buffer& buffer : call.buffers) {
      if (buffer.dtype == from) buffer = converted(buffer, to);
    }
    for (Input& input : call.inputs) {
      if (input.layout.dtype == from) input.layout.dtype = to;
    }
  }
  return program;
}

}  // namespace

Candidates simplify_dtypes(const Program& program) {
  std::set<DType> dtypes;
  for (const Input& input : program.calls.front().inputs) dtypes.insert(input.layout.dtype);
  Candidates candidates;
  for (const DType dtype : dtypes) {
    if (dtype != DType::float32) candidates.push_back(retyped(program, dtype, DType::float32));
    if (is_integral(dtype) && dtype != DType::int32)
      candidates.push_back(retyped(program, dtype, DType::int32));
    if (dtype == DType::complex128) candidates.push_back(retyped(program, dtype, DType::complex64));
  }
  return candidates;
}

}  // namespace viewfuzz
