// Writes other than plain in-place methods: subscript assignment, `out=`, _foreach_ ops and fused
// ops like addcmul_. Each takes its own path through Dynamo and Inductor.
#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

Operand assign(Definition& d, const Operand& place, const Arg& value) {
  return d.op(std::holds_alternative<Ref>(value) ? "aten::copy_" : "aten::fill_.Scalar",
              {place, value});
}

Args with_value(Draw& draw, Args args, const Operand& x, const Shape& shape) {
  Operand like = x;
  like.shape = shape;
  args.push_back(draw.tensor_or_scalar(like, is_complex(x.dtype) ? is_any : is_real));
  return args;
}

Operand assign_indexed(Definition& d, const Args& args) {
  const bool copies = std::holds_alternative<Ref>(args[3]);
  return d.op(copies ? "aten::index_copy_" : "aten::index_fill_.int_Scalar",
              {args[0], args[1], index_argument(d, args[2]), args[3]});
}

Args propose_indexed(Draw& draw) {
  const Axis axis = draw.axis(draw.destination(is_any), 1);
  const bool fills = draw.chance(0.4);
  Args args = propose_subscript(draw, axis, !fills);
  Shape shape = axis.tensor.shape;
  const auto* list = std::get_if<Shape>(&args[2]);
  shape[axis.dim] =
      list != nullptr ? std::ssize(*list) : draw.layout(std::get<Ref>(args[2])).shape[0];
  args.push_back(fills ? draw.scalar(axis.tensor.dtype)
                       : Arg{draw.tensor_of(axis.tensor.dtype, shape)});
  return args;
}

// `out=` would resize a destination of another shape.
Operand compute_into(Definition& d, const char* schema, const Args& args) {
  const Operand out = d.tensor(args[0]);
  for (const Arg& source : {args[1], args[2]}) {
    if (source != args[0]) require_no_overlap(d, out, Args{d.tensor(source)});
  }
  const Operand result = d.op(schema, {args[1], args[2]});
  if (result.shape != out.shape || result.dtype != out.dtype)
    throw InvalidProgram("`out=` must have the result's shape and dtype");
  return d.op("aten::copy_", {out, result});
}

// Dynamo breaks the graph at a destination that is not contiguous.
Args propose_out(Draw& draw) {
  const Operand out = draw.destination(is_number);
  if (!is_contiguous(out)) throw NoFit{};
  return {out, draw.tensor_of(out.dtype, out.shape), draw.broadcastable(out, is_number)};
}

Args propose_pair(Draw& draw) {
  const Operand x = draw.destination(is_number);
  return {x, draw.tensor_of(x.dtype, x.shape)};
}

Args propose_triple(Draw& draw) {
  const Operand x = draw.destination(is_number);
  return {x, draw.tensor_of(x.dtype, x.shape), draw.tensor_of(x.dtype, x.shape)};
}

// On a GPU the copies run at once, so neither may touch what the other writes.
Operand copy_both(Definition& d, const Args& args) {
  require_no_overlap(d, d.tensor(args[0]), Args{args[1], args[3]});
  require_no_overlap(d, d.tensor(args[1]), Args{args[2]});
  d.op("aten::copy_", {args[1], d.tensor(args[3])});
  return d.op("aten::copy_", {args[0], d.tensor(args[2])});
}

// Eager computes this in one dtype. The decomposition matches that only if all operands have it.
Operand add_product(Definition& d, const Args& args) {
  const Operand x = d.tensor(args[0]);
  for (const Arg& factor : {args[1], args[2]}) {
    if (!std::holds_alternative<Ref>(factor)) continue;
    if (d.tensor(factor).dtype != x.dtype) throw InvalidProgram("operands must have one dtype");
    if (factor != args[0]) require_no_overlap(d, x, Args{factor});
  }
  return d.op("aten::add_.Tensor", {x, d.op("aten::mul.Tensor", {d.tensor(args[1]), args[2]})});
}

}  // namespace

void require_no_overlap(Definition& d, const Operand& destination, std::span<const Arg> sources) {
  for (const Arg& source : sources) {
    if (std::holds_alternative<Ref>(source) && d.share_memory(destination, d.tensor(source)))
      throw UndefinedBehaviour("a destination overlaps another argument");
  }
}

std::vector<OpInfo> assignment_ops() {
  std::vector<OpInfo> ops{
      {.schema = "python::set_slice_",
       .parameters = "Tensor self, Dim dim, int? start, int? end, int step, Tensor|Scalar value",
       .python = "{0}{slice} = {5}",
       .role = "copy_",
       .weight = 2.5,
       .define =
           [](Definition& d, const Args& args) {
             return assign(d, d.op("aten::slice.Tensor", {args.begin(), args.end() - 1}),
                           args.back());
           },
       .propose =
           [](Draw& draw) {
             const Operand x = draw.destination(is_any);
             const Args slice = propose_slice(draw, x);
             return with_value(draw, slice, x, sliced_shape(x, slice));
           }},
      {.schema = "python::set_item_",
       .parameters = "Tensor self, Dim dim, int index, Tensor|Scalar value",
       .python = "{0}{select} = {3}",
       .role = "copy_",
       .weight = 1.2,
       .define =
           [](Definition& d, const Args& args) {
             return assign(d, d.op("aten::select.int", {args[0], args[1], args[2]}), args[3]);
           },
       .propose =
           [](Draw& draw) {
             const auto [x, dim, size] = draw.nonempty_axis();
             Shape shape = x.shape;
             shape.erase(shape.begin() + dim);
             return with_value(draw, {x, dim, draw.between(-1, size - 1)}, x, shape);
           }},
      {.schema = "python::set_index_",
       .parameters = "Tensor self, Dim dim, Tensor|int[] index, Tensor|Scalar value",
       .python = "{0}{index} = {3}",
       .role = "scatter",
       .define = assign_indexed,
       .propose = propose_indexed},
      {.schema = "python::set_mask_",
       .parameters = "Tensor self, Tensor mask, Scalar value",
       .python = "{0}[{1}] = {2}",
       .role = "scatter",
       .weight = 0.5,
       .define =
           [](Definition& d, const Args& args) {
             if (d.tensor(args[0]).shape != d.tensor(args[1]).shape)
               throw InvalidProgram("a mask must have its tensor's shape");
             return d.op("aten::masked_fill_.Scalar", args);
           },
       .propose =
           [](Draw& draw) {
             const Operand x = draw.destination(is_real);
             if (rank(x) == 0) throw NoFit{};
             return Args{x, draw.tensor_of(DType::boolean, x.shape), draw.scalar(x.dtype)};
           }},
      {.schema = "python::add_out_",
       .parameters = "Tensor out, Tensor self, Tensor other",
       .python = "torch.add(..., out={0})",
       .role = "out",
       .weight = 0.4,
       .define = [](Definition& d,
                    const Args& args) { return compute_into(d, "aten::add.Tensor", args); },
       .propose = propose_out},
      {.schema = "python::mul_out_",
       .parameters = "Tensor out, Tensor self, Tensor other",
       .python = "torch.mul(..., out={0})",
       .role = "out",
       .weight = 0.3,
       .define = [](Definition& d,
                    const Args& args) { return compute_into(d, "aten::mul.Tensor", args); },
       .propose = propose_out},
      {.schema = "python::foreach_add_",
       .parameters = "Tensor self, Tensor other",
       .python = "torch._foreach_add_([{0}], [{1}])",
       .role = "foreach",
       .weight = 0.5,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::add_.Tensor", {args[0], d.tensor(args[1])});
           },
       .propose = propose_pair},
      {.schema = "python::foreach_mul_",
       .parameters = "Tensor self, Tensor other",
       .python = "torch._foreach_mul_([{0}], [{1}])",
       .role = "foreach",
       .weight = 0.3,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::mul_.Tensor", {args[0], d.tensor(args[1])});
           },
       .propose = propose_pair},
      {.schema = "python::foreach_copy_",
       .parameters = "Tensor self0, Tensor self1, Tensor src0, Tensor src1",
       .python = "torch._foreach_copy_([{0}, {1}], [{2}, {3}])",
       .role = "foreach",
       .weight = 0.4,
       .takes_gradients = false,
       .define = copy_both,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.destination(is_real);
             const Operand y = draw.destination(is_real);
             return Args{x, y,
                         draw.tensor_of(draw.chance(0.7) ? x.dtype : draw.dtype(is_real), x.shape),
                         draw.tensor_of(y.dtype, y.shape)};
           }},
      {.schema = "python::foreach_addcmul_",
       .parameters = "Tensor self, Tensor tensor1, Tensor tensor2",
       .python = "torch._foreach_addcmul_([{0}], [{1}], [{2}])",
       .role = "foreach",
       .weight = 0.2,
       .define = add_product,
       .propose = propose_triple},
      {.schema = "python::addcmul_",
       .parameters = "Tensor self, Tensor tensor1, Tensor tensor2",
       .weight = 0.4,
       .define = add_product,
       .propose = propose_triple},
      {.schema = "python::add_scaled_",
       .parameters = "Tensor self, Tensor other, *, Scalar alpha",
       .python = "{0}.add_(...)",
       .weight = 0.4,
       .define = add_product,
       .propose =
           [](Draw& draw) {
             Args args = propose_pair(draw);
             args.push_back(draw.chance(0.5)
                                ? Arg{draw.between(0, 3)}
                                : draw.scalar(draw.layout(std::get<Ref>(args[0])).dtype));
             return args;
           }},
      {.schema = "python::fill_diagonal_",
       .parameters = "Tensor self, Scalar fill_value",
       .weight = 0.2,
       .define =
           [](Definition& d, const Args& args) {
             // The destination is the whole matrix, even if its diagonal overlaps nothing.
             if (overlaps_itself(d.tensor(args[0])))
               throw UndefinedBehaviour("fill_diagonal_ writes to a matrix that overlaps itself");
             return d.op("aten::fill_.Scalar",
                         {d.op("aten::diagonal", {args[0], 0, 0, 1}), args[1]});
           },
       .propose =
           [](Draw& draw) {
             const Operand x = draw.destination(is_any);
             if (rank(x) != 2) throw NoFit{};
             return Args{x, draw.scalar(x.dtype)};
           }},
  };
  for (OpInfo& op : ops) {
    op.family = Family::write;
    op.is_statement = true;
    op.takes_gradients = op.takes_gradients && op.role != "out";
  }
  return ops;
}

}  // namespace viewfuzz
