// Ops that read the same bytes as something else: dtype views and complex views.
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

// torch's condition for viewing `ratio` neighbouring elements as one.
bool can_merge(const Layout& x, std::int64_t ratio) {
  if (x.shape.empty() || x.strides.back() != 1) return false;
  for (std::size_t dim = 0; dim + 1 < x.shape.size(); ++dim) {
    if (x.strides[dim] % ratio != 0) return false;
  }
  return x.shape.back() % ratio == 0 && x.offset % ratio == 0;
}

bool can_view_as(const Layout& x, DType to) {
  if (size_of(to) == size_of(x.dtype)) return true;
  return can_merge(x, size_of(to) > size_of(x.dtype) ? size_of(to) / size_of(x.dtype) : 1);
}

Args propose_bitcast(Draw& draw) {
  const Operand x = draw.tensor();
  const bool same_width = draw.chance(0.3);
  for (int attempt = 0; attempt < 16; ++attempt) {
    const DType to = draw.dtype(is_any);
    if (same_width && size_of(to) != size_of(x.dtype)) continue;
    if (to == x.dtype && draw.chance(0.95)) continue;
    if (can_view_as(x, to)) return {x, to};
  }
  throw NoFit{};
}

bool is_complex_part(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

Args propose_complex_tensor(Draw& draw) { return {draw.tensor(is_complex)}; }

OpInfo on_complex(std::string schema, std::string python, std::string_view role, double weight) {
  return {.schema = std::move(schema),
          .parameters = "Tensor self",
          .python = std::move(python),
          .role = role,
          .family = Family::complex,
          .weight = weight,
          .propose = propose_complex_tensor};
}

}  // namespace

std::vector<OpInfo> reinterpreting_ops() {
  return {
      {.schema = "aten::view.dtype",
       .parameters = "Tensor self, ScalarType dtype",
       .role = "bitcast",
       .family = Family::bitcast,
       .propose = propose_bitcast},
      {.schema = "aten::view_copy.dtype",
       .parameters = "Tensor self, ScalarType dtype",
       .python = "torch.view_copy(...)",
       .role = "bitcast",
       .family = Family::bitcast,
       .weight = 0.06,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::contiguous",
                         {d.op("aten::clone", {d.op("aten::view.dtype", args)})});
           },
       .propose = propose_bitcast},
      {.schema = "aten::view_as_complex",
       .parameters = "Tensor self",
       .python = "torch.view_as_complex(...)",
       .role = "complex",
       .family = Family::complex,
       .weight = 4,
       .propose =
           [](Draw& draw) {
             return Args{draw.tensor(is_complex_part, [](const Layout& x) {
               return can_merge(x, 2) && x.shape.back() == 2;
             })};
           }},
      on_complex("aten::view_as_real", "torch.view_as_real(...)", "complex", 3),
      on_complex("aten::real", "{0}.real", "complex", 1.5),
      on_complex("aten::imag", "{0}.imag", "complex", 1.5),
      on_complex("aten::conj", "{0}.conj()", "conj", 2),
      {.schema = "aten::mH",
       .parameters = "Tensor self",
       .python = "{0}.mH",
       .role = "conj",
       .family = Family::complex,
       .weight = 0.5,
       .propose = [](Draw& draw) { return Args{draw.tensor(is_complex, 2)}; }},
      on_complex("aten::resolve_conj", "{0}.resolve_conj()", "copy", 0.4),
      {.schema = "aten::conj_physical",
       .parameters = "Tensor self",
       .family = Family::complex,
       .weight = 0.4,
       .rule = {.kind = Rule::Kind::pointwise,
                .formula = [](const RealOperands& x) { return x[0]; },
                .complex =
                    [](const ComplexOperands& z) {
                      return ComplexInterval{z[0].re, interval::neg(z[0].im)};
                    }},
       .propose = propose_complex_tensor},
      {.schema = "aten::complex",
       .parameters = "Tensor real, Tensor imag",
       .python = "torch.complex(...)",
       .family = Family::complex,
       .rule = {.kind = Rule::Kind::pointwise,
                .complex =
                    [](const ComplexOperands& z) {
                      return ComplexInterval{z[0].re, z[1].re};
                    },
                .slope =
                    [](std::size_t k, const ComplexOperands& /*z*/) {
                      return ComplexInterval{interval::point(k == 0 ? 1 : 0),
                                             interval::point(k == 0 ? 0 : 1)};
                    }},
       .propose =
           [](Draw& draw) {
             const Operand re = draw.tensor(is_complex_part);
             return Args{re, draw.broadcastable(re, is_complex_part)};
           }},
  };
}

}  // namespace viewfuzz
