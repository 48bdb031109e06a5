// Gathers and scatters: by index tensors, and into slices.
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

Axis written_axis(Draw& draw, bool in_place, DTypeFilter allowed) {
  return draw.axis(in_place ? draw.destination(allowed) : draw.tensor(allowed, 1), 1);
}

Operand random_indices(Draw& draw, const Axis& axis, const Shape& shape, bool distinct) {
  return draw.integers(DType::int64, shape, 0, axis.size - 1, distinct);
}

// The tensor's shape with another length along the axis.
Shape resized(const Axis& axis, std::int64_t length) {
  Shape shape = axis.tensor.shape;
  shape[axis.dim] = length;
  return shape;
}

// Mostly in the destination's dtype, since torch converts it if not.
Operand source_for(Draw& draw, const Operand& x, const Shape& shape) {
  return draw.tensor_of(is_real(x.dtype) && draw.chance(0.1) ? draw.dtype(is_real) : x.dtype,
                        shape);
}

struct Scatter {
  std::string name;
  std::string overload;
  std::string_view source;  // the declaration of the last parameter
  std::string_view gather;  // "aten::index_select" takes a vector of indices
  bool accumulates = false;

  bool fills() const { return source.starts_with("Scalar"); }
};

void add_entries(std::vector<OpInfo>& table, const Scatter& op) {
  const std::string parameters = cat("Tensor self, Dim dim, Tensor index, ", op.source);
  for (const bool in_place : {false, true}) {
    const std::string name = op.name + (in_place ? "_" : "");
    const auto propose = [=](Draw& draw) {
      const Axis axis = written_axis(draw, in_place, op.accumulates ? is_real_number : is_any);
      const bool distinct = !op.accumulates && !op.fills();
      const std::int64_t length = draw.between(1, distinct ? axis.size : 6);
      const Shape shape = resized(axis, length);
      const bool by_vector = op.gather == "aten::index_select";
      // An index of size 1 along the dim cannot send two elements to the same position.
      const Shape placed =
          !by_vector && distinct && rank(axis.tensor) > 1 ? resized(axis, 1) : shape;
      const Operand index = random_indices(draw, axis, by_vector ? Shape{length} : placed,
                                           distinct && (by_vector || rank(axis.tensor) == 1));
      const DType dtype = axis.tensor.dtype;
      return Args{axis.tensor, axis.dim, index,
                  op.fills() ? draw.scalar(dtype) : Arg{draw.tensor_of(dtype, placed)}};
    };
    table.push_back(
        {.schema = cat("aten::", name, op.overload),
         .parameters = parameters.c_str(),
         .role = op.accumulates ? "scatter_add" : "scatter",
         .weight = 0.5,
         .rule = {.kind = Rule::Kind::scatter, .gather = op.gather, .accumulates = op.accumulates},
         .propose = propose});
  }
}

Args propose_slice_scatter(Draw& draw) {
  const Operand x = draw.tensor(is_any, 1);
  Args args = propose_slice(draw, x);
  args.insert(args.begin() + 1, source_for(draw, x, sliced_shape(x, args)));
  return args;
}

Args propose_select_scatter(Draw& draw) {
  const auto [x, dim, size] = draw.nonempty_axis();
  Shape shape = x.shape;
  shape.erase(shape.begin() + dim);
  return {x, source_for(draw, x, shape), dim, draw.between(-1, size - 1)};
}

Args propose_diagonal_scatter(Draw& draw) {
  const Operand x = draw.tensor(is_any, 2);
  const std::int64_t offset = draw.one_of({0, 0, 1, -1, 2});
  const Shape dims = draw.chance(0.6) ? Shape{0, 1} : draw.permutation(rank(x));
  Shape shape;
  for (std::int64_t dim = 0; dim < rank(x); ++dim) {
    if (dim != dims[0] && dim != dims[1]) shape.push_back(x.shape[dim]);
  }
  const std::int64_t rows = x.shape[dims[0]] + std::min<std::int64_t>(offset, 0);
  const std::int64_t columns = x.shape[dims[1]] - std::max<std::int64_t>(offset, 0);
  shape.push_back(std::max<std::int64_t>(std::min(rows, columns), 0));
  return {x, source_for(draw, x, shape), offset, dims[0], dims[1]};
}

Args propose_selection(Draw& draw) {
  const Axis axis = draw.nonempty_axis();
  return {axis.tensor, axis.dim, random_indices(draw, axis, {draw.between(1, 6)}, false)};
}

}  // namespace

Args propose_subscript(Draw& draw, const Axis& axis, bool distinct) {
  Shape list = draw.permutation(std::min<std::int64_t>(axis.size, 16));
  list.resize(draw.between(1, std::min<std::int64_t>(axis.size, 4)));
  if (!distinct && draw.chance(0.4)) list.push_back(list.front());
  if (draw.chance(0.4)) return {axis.tensor, axis.dim, list};
  return {axis.tensor, axis.dim, random_indices(draw, axis, {std::ssize(list)}, distinct)};
}

Operand index_argument(Definition& d, const Arg& arg) {
  return std::holds_alternative<Ref>(arg) ? d.tensor(arg) : d.constant(list_argument(arg));
}

std::vector<OpInfo> indexing_ops() {
  std::vector<OpInfo> table{
      {.schema = "aten::index_select",
       .parameters = "Tensor self, Dim dim, Tensor index",
       .role = "gather",
       .propose = propose_selection},
      {.schema = "aten::gather",
       .parameters = "Tensor self, Dim dim, Tensor index",
       .propose =
           [](Draw& draw) {
             const Axis axis = draw.nonempty_axis();
             return Args{axis.tensor, axis.dim,
                         random_indices(draw, axis, resized(axis, draw.between(1, 4)), false)};
           }},
      {.schema = "python::index",
       .parameters = "Tensor self, Dim dim, Tensor|int[] index",
       .python = "{0}{index}",
       .role = "gather",
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::index_select", {args[0], args[1], index_argument(d, args[2])});
           },
       // Of a permuted tensor, eager's result has other strides than index_select's.
       .propose =
           [](Draw& draw) {
             return propose_subscript(draw, draw.axis(draw.tensor(is_any, is_contiguous), 1),
                                      false);
           }},
      {.schema = "aten::slice_scatter",
       .parameters = "Tensor self, Tensor src, Dim dim, int? start, int? end, int step",
       .role = "slice_scatter",
       .weight = 2,
       .propose = propose_slice_scatter},
      {.schema = "aten::select_scatter",
       .parameters = "Tensor self, Tensor src, Dim dim, int index",
       .role = "slice_scatter",
       .propose = propose_select_scatter},
      {.schema = "aten::diagonal_scatter",
       .parameters = "Tensor self, Tensor src, int offset, Dim dim1=0, Dim dim2=1",
       .propose = propose_diagonal_scatter},
  };
  const std::vector<Scatter> scatters{
      {"index_add", "", "Tensor source", "aten::index_select", /*accumulates=*/true},
      {"index_copy", "", "Tensor source", "aten::index_select"},
      {"index_fill", ".int_Scalar", "Scalar value", "aten::index_select"},
      {"scatter", ".src", "Tensor src", "aten::gather"},
      {"scatter", ".value", "Scalar value", "aten::gather"},
      {"scatter_add", "", "Tensor src", "aten::gather", /*accumulates=*/true}};
  for (const Scatter& op : scatters) add_entries(table, op);
  table.push_back(
      {.schema = "python::index_add_scaled",
       .parameters = "Tensor self, Dim dim, Tensor index, Tensor source, *, Scalar alpha",
       .python = "{0}.index_add(...)",
       .role = "scatter_add",
       .weight = 0.3,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::index_add",
                         {args[0], args[1], args[2], times_alpha(d, args[3], args[4])});
           },
       .propose =
           [](Draw& draw) {
             Args args = op_info({"aten::index_add"}).propose(draw);
             args.push_back(draw.scalar(draw.layout(std::get<Ref>(args[0])).dtype));
             return args;
           }});
  for (OpInfo& op : table) op.family = Family::index;
  return table;
}

}  // namespace viewfuzz
