// Valid arguments for ATen ops that the op table lacks. They come from torch's OpInfo database, and
// are the lines of corpus/samples.jsonl. Programs call such an op as a pass-through op.
#pragma once

#include <map>

#include "ir/program.h"
#include "numeric/number.h"

namespace viewfuzz {

struct SampleTensor {
  Shape shape;
  std::optional<DType> dtype;  // unless it has the one that is drawn for the op

  // Indices and masks keep their values. Other data is drawn, within these limits if need be.
  std::optional<Shape> values;
  Real low = 0;
  Real high = 0;
};

struct OpSample {
  Op op;  // its inputs are `tensors`
  std::vector<SampleTensor> tensors;
  std::set<DType> dtypes;  // that it takes on the CPU and on a GPU
};

// By the op's name without its overload, such as "digamma".
const std::map<std::string, std::vector<OpSample>, std::less<>>& samples();

}  // namespace viewfuzz
