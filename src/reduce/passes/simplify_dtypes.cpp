// Converts all inputs of one dtype to float32, int32 or complex64.
#include <set>

#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {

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
