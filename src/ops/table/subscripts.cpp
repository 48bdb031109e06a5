// Advanced indexing, and its relatives that Inductor lowers separately: take, put_, index_put_,
// masked_scatter_ and scatter_reduce_. Each is decomposed into a gather or scatter along one dim.
#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

constexpr std::int64_t kMostLayers = 64;

// The elements of an index vector, with negative ones counted from the end.
Shape wrapped_indices(Definition& d, const Arg& arg, std::int64_t size) {
  const Operand index = d.tensor(arg);
  if (rank(index) != 1 || (index.dtype != DType::int64 && index.dtype != DType::int32))
    throw InvalidProgram("an index must be a vector of int64 or int32");
  Shape found;
  for (const Interval& value : d.values(arg)) {
    if (!interval::is_point(value)) throw UndefinedBehaviour("an index depends on rounding");
    if (value.lo < static_cast<Real>(-size) || value.lo >= static_cast<Real>(size))
      throw InvalidProgram("an index is out of range");
    found.push_back((static_cast<std::int64_t>(value.lo) + size) % size);
  }
  return found;
}

// Flattens the first `dims` dims into one.
Operand merged(Definition& d, const Operand& x, std::int64_t dims) {
  if (rank(x) < dims || numel(x.shape) == 0)
    throw InvalidProgram(cat("the indexed tensor must have elements, and ", count_of(dims, "dim")));
  Shape shape(x.shape.begin() + dims, x.shape.end());
  shape.insert(shape.begin(), -1);
  return d.op("aten::reshape", {x, shape});
}

// Where x[rows, columns] lies once x's first two dims are merged.
Operand paired_indices(Definition& d, const Operand& x, const Arg& rows, const Arg& columns) {
  if (rank(x) < 2) throw InvalidProgram("two indices need a tensor of two dims");
  Shape found = wrapped_indices(d, rows, x.shape[0]);
  const Shape within = wrapped_indices(d, columns, x.shape[1]);
  if (within.size() != found.size()) throw InvalidProgram("two indices must have one length");
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = found[i] * x.shape[1] + within[i];
  return d.constant(found);
}

Operand write_back(Definition& d, const Args& args, const Operand& result) {
  const Operand x = d.tensor(args[0]);
  require_no_overlap(d, x, std::span(args).subspan(1));
  return d.op("aten::copy_", {x, d.op("aten::reshape", {result, x.shape})});
}

// Scatters `source` into the first `dims` dims of the first argument.
Operand put(Definition& d, const Args& args, std::int64_t dims, const Operand& index,
            const Arg& source, bool accumulates) {
  const char* scatter = accumulates                           ? "aten::index_add"
                        : std::holds_alternative<Ref>(source) ? "aten::index_copy"
                                                              : "aten::index_fill.int_Scalar";
  return write_back(d, args, d.op(scatter, {merged(d, d.tensor(args[0]), dims), 0, index, source}));
}

Operand define_put(Definition& d, const Args& args) {
  const Operand x = d.tensor(args[0]);
  return put(d, args, rank(x), d.constant(wrapped_indices(d, args[1], numel(x.shape))),
             d.tensor(args[2]), args[3] == Arg{true});
}

Operand define_index_put(Definition& d, const Args& args) {
  const Operand x = d.tensor(args[0]);
  return put(d, args, 1, d.constant(wrapped_indices(d, args[1], merged(d, x, 1).shape[0])),
             d.tensor(args[2]), args[3] == Arg{true});
}

// x[i] += v gathers, adds and scatters, so a repeated index is added to only once.
Operand define_add_at(Definition& d, const Args& args) {
  const Operand x = merged(d, d.tensor(args[0]), 1);
  const Operand index = d.constant(wrapped_indices(d, args[1], x.shape[0]));
  const Operand sum =
      d.op("aten::add_.Tensor", {d.op("aten::index_select", {x, 0, index}), args[2]});
  return put(d, args, 1, index, sum, false);
}

Operand define_masked_scatter(Definition& d, const Args& args) {
  const Operand x = d.tensor(args[0]);
  const Operand mask = d.tensor(args[1]);
  if (!is_bool(mask.dtype) || mask.shape != x.shape)
    throw InvalidProgram("a mask must be a bool tensor of its tensor's shape");
  const std::vector<Interval> bits = d.values(mask);
  Shape chosen;
  for (std::int64_t i = 0; i < std::ssize(bits); ++i) {
    if (!interval::is_point(bits[i])) throw UndefinedBehaviour("a mask depends on rounding");
    if (bits[i].lo != 0) chosen.push_back(i);
  }
  const Operand source = d.op("aten::reshape", {d.tensor(args[2]), Shape{-1}});
  return put(d, args, rank(x), d.constant(chosen),
             d.op("aten::narrow", {source, 0, 0, std::ssize(chosen)}), false);
}

// Within one slice of the index along `dim`, no two elements have the same destination. So the
// slices are scattered one after another.
Operand define_scatter_reduce(Definition& d, const Args& args) {
  const Operand index = d.tensor(args[2]);
  const auto* dim = std::get_if<std::int64_t>(&args[1]);
  if (dim == nullptr || *dim < 0 || *dim >= rank(index) || index.shape[*dim] > kMostLayers)
    throw InvalidProgram("scatter_reduce_ needs a dim of its index, of at most 64 elements");
  const auto is = [&](const char* name) { return args[4] == Arg{std::string(name)}; };
  if (!is("sum") && !is("amax") && !is("amin"))
    throw InvalidProgram("scatter_reduce_ reduces by sum, amax or amin");
  const bool keeps_own = args[5] == Arg{true};
  Operand result = d.tensor(args[0]);
  if (is("sum")) {
    if (!keeps_own) result = d.op("aten::scatter.value", {result, *dim, index, 0});
    return write_back(d, args, d.op("aten::scatter_add", {result, *dim, index, args[3]}));
  }
  for (const bool combines : {false, true}) {
    for (std::int64_t k = 0; k < index.shape[*dim] && (combines || !keeps_own); ++k) {
      const Operand at = d.op("aten::narrow", {index, *dim, k, 1});
      Operand layer = d.op("aten::narrow", {d.tensor(args[3]), *dim, k, 1});
      if (combines) {
        layer = d.op(is("amax") ? "aten::maximum" : "aten::minimum",
                     {d.op("aten::gather", {result, *dim, at}), layer});
      }
      result = d.op("aten::scatter.src", {result, *dim, at, layer});
    }
  }
  return write_back(d, args, result);
}

// Distinct indices are all negative or all not, so that no two name the same element.
Operand signed_indices(Draw& draw, std::int64_t size, std::int64_t count, bool distinct,
                       DType dtype = DType::int64) {
  if (size == 0) throw NoFit{};
  const std::int64_t low = draw.chance(0.5) ? -size : 0;
  return draw.integers(dtype, {count}, low, distinct ? low + size - 1 : size - 1, distinct);
}

DType index_dtype(Draw& draw) { return draw.chance(0.25) ? DType::int32 : DType::int64; }

std::int64_t index_count(Draw& draw, std::int64_t size, bool distinct) {
  return draw.between(1, distinct ? std::clamp<std::int64_t>(size, 1, 6) : 6);
}

// The shape of `count` elements of x's first `dims` dims.
Shape picked_shape(const Operand& x, std::int64_t dims, std::int64_t count) {
  Shape shape(x.shape.begin() + dims, x.shape.end());
  shape.insert(shape.begin(), count);
  return shape;
}

Args propose_pair_of_indices(Draw& draw, const Operand& x, bool distinct) {
  if (rank(x) < 2) throw NoFit{};
  const std::int64_t count = index_count(draw, x.shape[0], distinct);
  return {x, signed_indices(draw, x.shape[0], count, distinct, index_dtype(draw)),
          signed_indices(draw, x.shape[1], count, false)};
}

Args propose_set_pair(Draw& draw) {
  const Operand x = draw.destination(is_any);
  const bool fills = draw.chance(0.4);
  Args args = propose_pair_of_indices(draw, x, !fills);
  const std::int64_t count = draw.layout(std::get<Ref>(args[1])).shape[0];
  args.push_back(fills ? draw.scalar(x.dtype)
                       : Arg{draw.tensor_of(x.dtype, picked_shape(x, 2, count))});
  return args;
}

// (tensor, index, source, accumulate), where the index runs over all elements or the first dim.
Args propose_put(Draw& draw, bool is_flat) {
  const bool accumulates = draw.chance(0.6);
  const Operand x = draw.destination(accumulates ? is_real_number : is_any);
  if (rank(x) == 0) throw NoFit{};
  const std::int64_t size = is_flat ? numel(x.shape) : x.shape[0];
  const std::int64_t count = index_count(draw, size, !accumulates);
  return {
      x,
      signed_indices(draw, size, count, !accumulates, is_flat ? DType::int64 : index_dtype(draw)),
      draw.tensor_of(x.dtype, picked_shape(x, is_flat ? rank(x) : 1, count)), accumulates};
}

Args propose_add_at(Draw& draw) {
  const Operand x = draw.destination(is_real_number);
  if (rank(x) == 0) throw NoFit{};
  const std::int64_t count = index_count(draw, x.shape[0], true);
  return {x, signed_indices(draw, x.shape[0], count, true),
          draw.chance(0.4) ? draw.scalar(x.dtype)
                           : Arg{draw.tensor_of(x.dtype, picked_shape(x, 1, count))}};
}

Args propose_scatter_reduce(Draw& draw) {
  const auto [x, dim, size] = draw.axis(draw.destination(is_real_number), 1);
  Shape shape = x.shape;
  shape[dim] = draw.between(1, 5);
  return {x,
          dim,
          draw.integers(DType::int64, shape, 0, size - 1, false),
          draw.tensor_of(x.dtype, shape),
          std::string(draw.one_of({"sum", "amax", "amin"})),
          draw.chance(0.5)};
}

}  // namespace

std::vector<OpInfo> subscript_ops() {
  std::vector<OpInfo> ops{
      {.schema = "python::index_pair",
       .parameters = "Tensor self, Tensor rows, Tensor columns",
       .python = "{0}[{1}, {2}]",
       .role = "gather",
       .define =
           [](Definition& d, const Args& args) {
             const Operand x = d.tensor(args[0]);
             return d.op("aten::index_select",
                         {merged(d, x, 2), 0, paired_indices(d, x, args[1], args[2])});
           },
       .propose =
           [](Draw& draw) {
             return propose_pair_of_indices(draw, draw.tensor(is_any, is_contiguous), false);
           }},
      {.schema = "python::take",
       .parameters = "Tensor self, Tensor index",
       .role = "gather",
       .define =
           [](Definition& d, const Args& args) {
             const Operand x = d.tensor(args[0]);
             return d.op("aten::index_select",
                         {merged(d, x, rank(x)), 0,
                          d.constant(wrapped_indices(d, args[1], numel(x.shape)))});
           },
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor();
             return Args{x, signed_indices(draw, numel(x.shape), draw.between(1, 6), false)};
           }},
      {.schema = "python::embedding",
       .parameters = "Tensor weight, Tensor indices",
       .python = "torch.nn.functional.embedding({1}, {0})",
       .role = "gather",
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::index_select", {args[0], 0, args[1]});
           },
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor(
                 is_real, [](const Layout& v) { return rank(v) == 2 && v.shape[0] > 0; });
             return Args{x, draw.integers(index_dtype(draw), {draw.between(1, 6)}, 0,
                                          x.shape[0] - 1, false)};
           }},
      {.schema = "python::set_pair_",
       .parameters = "Tensor self, Tensor rows, Tensor columns, Tensor|Scalar value",
       .python = "{0}[{1}, {2}] = {3}",
       .role = "scatter",
       .is_statement = true,
       .define =
           [](Definition& d, const Args& args) {
             return put(d, args, 2, paired_indices(d, d.tensor(args[0]), args[1], args[2]), args[3],
                        false);
           },
       .propose = propose_set_pair},
      {.schema = "python::add_at_",
       .parameters = "Tensor self, Tensor index, Tensor|Scalar value",
       .python = "{0}[{1}] += {2}",
       .role = "scatter",
       .is_statement = true,
       .define = define_add_at,
       .propose = propose_add_at},
      {.schema = "python::index_put_",
       .parameters = "Tensor self, Tensor index, Tensor values, *, bool accumulate",
       .python = "{0}.index_put_([{1}], ...)",
       .role = "scatter",
       .define = define_index_put,
       .propose = [](Draw& draw) { return propose_put(draw, false); }},
      {.schema = "python::put_",
       .parameters = "Tensor self, Tensor index, Tensor source, *, bool accumulate",
       .define = define_put,
       .propose = [](Draw& draw) { return propose_put(draw, true); }},
      {.schema = "python::masked_scatter_",
       .parameters = "Tensor self, Tensor mask, Tensor source",
       .define = define_masked_scatter,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.destination(is_real);
             return Args{x, draw.tensor_of(DType::boolean, x.shape),
                         draw.tensor_of(x.dtype, x.shape)};
           }},
      {.schema = "python::scatter_reduce_",
       .parameters =
           "Tensor self, Dim dim, Tensor index, Tensor src, str reduce, *, bool include_self",
       .takes_gradients = false,
       .define = define_scatter_reduce,
       .propose = propose_scatter_reduce},
  };
  for (OpInfo& op : ops) {
    op.family = Family::index;
    op.weight = 0.4;
  }
  return ops;
}

}  // namespace viewfuzz
