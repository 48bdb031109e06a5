#include "generators/shards.h"

#include <cmath>

#include "generators/inputs.h"
#include "ops/target_support.h"

namespace viewfuzz {
namespace {

// Cuts fall between the groups that share a scale, and between the tiles that kernels pack.
constexpr std::int64_t kRowTile = 64;
constexpr std::int64_t kColumnTile = 128;
constexpr std::int64_t kRowPeriod = 3;
constexpr std::int64_t kSmallestGroup = 16;

// Every group of a row spans the same range, in every weight. So whatever a scale is shared by,
// copying a shard into the same place of another weight leaves the rest as it was.
Buffer weight_data(Random& random, DType dtype, const Shape& shape) {
  const std::int64_t columns = shape[1];
  const Buffer rows =
      filled_buffer(random, dtype, kRowPeriod * columns, [&](Random& from, std::int64_t index) {
        const std::int64_t place = index % kSmallestGroup;
        const Real value =
            place < 2 ? (place == 0 ? 7.5L : -7.5L) : static_cast<Real>(from.between(-7, 7)) + 0.5L;
        return std::ldexp(value, -static_cast<int>(index / columns));
      });
  return repeated(rows, numel(shape));
}

// One-hot rows, so that each output of linear() is a single weight and has no summation error.
Buffer selector_data(Random& random, DType dtype, const Shape& shape) {
  const std::int64_t hot = random.between(0, shape[1] - 1);
  return filled_buffer(random, dtype, numel(shape), [&](Random& /*from*/, std::int64_t index) {
    return index % (shape[1] + 1) == hot ? Real{1} : Real{0};
  });
}

class ShardProgramWriter {
 public:
  ShardProgramWriter(Random& random, DType dtype) : random_(random), dtype_(dtype) {
    program.calls.resize(2);
  }

  Ref input(const Shape& shape, bool quantized) {
    for (Call& call : program.calls) {
      call.inputs.push_back({.buffer = call.buffers.size(),
                             .layout = contiguous_layout(dtype_, shape),
                             .quantized = quantized});
      call.buffers.push_back((quantized ? weight_data : selector_data)(random_, dtype_, shape));
    }
    return input_ref(program.calls.front().inputs.size() - 1);
  }

  Ref op(const char* schema, Args args) {
    program.ops.push_back({schema, std::move(args)});
    return op_ref(program.ops.size() - 1);
  }

  struct Cut {
    std::int64_t dim;
    std::int64_t start;
    std::int64_t length;
  };

  Ref shard(Ref weight, const std::vector<Cut>& cuts) {
    if (random_.chance(0.4))
      weight = op(random_.chance(0.6) ? "python::data" : "aten::detach", {weight});
    for (const auto& [dim, start, length] : cuts) {
      weight = random_.chance(0.5)
                   ? op("aten::narrow", {weight, dim, start, length})
                   : op("aten::slice.Tensor", {weight, dim, start, start + length, 1});
    }
    return weight;
  }

  Program program;

 private:
  Random& random_;
  DType dtype_;
};

}  // namespace

Program generate_shard_program(Random& random, const GeneratorOptions& generator) {
  const bool has_views = can_do(generator.target, "subclass_views");
  const DType dtype = can_do(generator.target, "subclass_float16") && random.chance(0.4)
                          ? DType::float16
                          : DType::bfloat16;
  const Shape whole{kRowTile * random.between(1, 3), kColumnTile * random.between(1, 2)};
  ShardProgramWriter writer(random, dtype);

  Shape shape = whole;
  std::vector<ShardProgramWriter::Cut> cuts;
  for (int count = has_views ? random.one_of({0, 1, 1, 1, 1, 2}) : 0; count > 0; --count) {
    const std::int64_t dim = random.between(0, 1);
    const std::int64_t tile = dim == 0 ? kRowTile : kColumnTile;
    const std::int64_t tiles = shape[dim] / tile;
    const std::int64_t length = tiles == 0 || random.chance(0.06) ? 0 : random.between(1, tiles);
    cuts.push_back({dim, tile * random.between(0, tiles - length), tile * length});
    shape[dim] = tile * length;
  }

  const Ref weight = writer.input(whole, true);
  Ref value = has_views ? writer.shard(weight, cuts) : weight;
  if (has_views && random.chance(0.45)) {
    writer.op("aten::copy_", {value, writer.shard(writer.input(whole, true), cuts)});
    if (random.chance(0.6)) return writer.program;
    value = weight;
    shape = whole;
  }
  const double use = random.fraction();
  if (has_views && use < 0.1) {
    value = writer.op("aten::clone", {value});
  } else if (has_views && use < 0.35 && numel(shape) > 0) {
    value = writer.op("subclass::linear", {writer.input({2, shape[1]}, false), value});
  } else if (!has_views || use < 0.6 || writer.program.ops.empty()) {
    value = writer.op("subclass::dequantize", {value});
    if (random.chance(0.4)) value = writer.op("aten::transpose.int", {value, 0, 1});
    if (random.chance(0.4))
      value = writer.op("aten::mul.Tensor", {value, random_scalar(random, dtype)});
  }
  writer.program.outputs = {value};
  return writer.program;
}

}  // namespace viewfuzz
