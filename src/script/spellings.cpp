#include "script/spellings.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

using Layouts = std::map<Ref, Layout>;

const std::map<std::string_view, std::string_view> kSynonyms{
    {"_conj", "conj"},
    {"__lshift__", "bitwise_left_shift"},
    {"__rshift__", "bitwise_right_shift"},
    {"__ilshift__", "bitwise_left_shift_"},
    {"__irshift__", "bitwise_right_shift_"},
    {"true_divide", "div"}};

// The table's entry for the same op, with the fewest arguments that the entry accepts.
std::optional<Op> same_op_in_table(const TracedOp& traced, std::string_view name) {
  if (const auto synonym = kSynonyms.find(name); synonym != kSynonyms.end()) name = synonym->second;
  const std::size_t dot = traced.schema.find('.');
  const std::string overload = dot == std::string::npos ? "" : traced.schema.substr(dot);
  const std::string stem = cat(traced.schema.substr(0, traced.schema.find(':')), "::", name);
  // The table passes a number where a tensor may stand.
  const std::string for_tensors = overload == ".Scalar"        ? ".Tensor"
                                  : overload == ".Scalar_mode" ? ".Tensor_mode"
                                                               : overload;
  for (const std::string& schema : {stem + for_tensors, stem + overload}) {
    for (std::size_t count = traced.needed; count <= traced.args.size(); ++count) {
      Op op{schema, {traced.args.begin(), traced.args.begin() + count}};
      try {
        check_arguments(op);
      } catch (const InvalidProgram&) {
        continue;
      }
      if (schema == "aten::div.Tensor_mode" && op.args.back() == Arg{})
        return Op{"aten::div.Tensor", {op.args[0], op.args[1]}};
      return op;
    }
  }
  return std::nullopt;
}

std::optional<Op> as_constant(const TracedOp& op, std::string_view name, const Layout& result,
                              const Layouts& layouts) {
  const auto is_any_of = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  if (name == "constant" || name == "scalar_tensor")
    return Op{result.shape.empty() ? "aten::scalar_tensor" : "python::tensor",
              {op.args[0], result.dtype}};
  if (is_any_of({"empty", "empty_like", "new_empty", "empty_strided", "new_empty_strided"}))
    return Op{"aten::empty_strided", {result.shape, result.strides, result.dtype}};
  if (name == "arange") {
    Args bounds(op.args.begin(), op.args.end() - std::ssize(op.keywords));
    if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
    bounds.resize(3, 1);
    const bool is_whole = std::all_of(bounds.begin(), bounds.end(), [](const Arg& arg) {
      return std::holds_alternative<std::int64_t>(arg);
    });
    bounds.emplace_back(result.dtype);
    return is_whole ? std::optional(Op{"aten::arange.start_step", bounds}) : std::nullopt;
  }
  std::optional<Arg> value;
  if (is_any_of({"zeros", "zeros_like", "new_zeros"})) value = 0;
  if (is_any_of({"ones", "ones_like", "new_ones"})) value = 1;
  if (is_any_of({"full", "full_like", "new_full"})) value = op.args[name == "new_full" ? 2 : 1];
  if (!value) return std::nullopt;
  if (name.ends_with("_like") && layouts.at(std::get<Ref>(op.args[0])).dtype == result.dtype)
    return name == "zeros_like" ? Op{"aten::zeros_like", {op.args[0]}}
                                : Op{"aten::full_like", {op.args[0], *value}};
  return is_contiguous(result)
             ? std::optional(Op{"aten::full", {result.shape, *value, result.dtype}})
             : std::nullopt;
}

// x[:, i] and x[:, i] = y, where i is one vector of integers.
std::optional<Op> as_subscript(const TracedOp& op, std::string_view name, const Layouts& layouts) {
  const auto* indices = op.args.size() > 1 ? std::get_if<Indices>(&op.args[1]) : nullptr;
  if (indices == nullptr || indices->empty() || !indices->back() ||
      std::count(indices->begin(), indices->end(), std::nullopt) + 1 != std::ssize(*indices))
    return std::nullopt;
  const Layout& index = layouts.at(*indices->back());
  if (rank(index) != 1 || index.dtype != DType::int64) return std::nullopt;
  const std::int64_t dim = std::ssize(*indices) - 1;
  const Layout& x = layouts.at(std::get<Ref>(op.args[0]));
  if (name == "index" && is_contiguous(x))
    return Op{"python::index", {op.args[0], dim, *indices->back()}};
  if (name != "index_put_" || op.needed != 3) return std::nullopt;
  Shape places = x.shape;
  places.at(dim) = index.shape[0];
  if (layouts.at(std::get<Ref>(op.args[2])).shape != places) return std::nullopt;
  return Op{"python::set_index_", {op.args[0], dim, *indices->back(), op.args[2]}};
}

std::optional<Op> as_another_op(const TracedOp& op, std::string_view name, const Layout& result,
                                const Layouts& layouts) {
  const Args& args = op.args;
  if (name == "t" && rank(result) == 2) return Op{"aten::transpose.int", {args[0], 0, 1}};
  if (name == "_unsafe_view" || name == "squeeze" || name == "alias")
    return Op{"aten::view", {args[0], result.shape}};
  if (name == "_to_copy" && args.back() == Arg{}) {
    return layouts.at(std::get<Ref>(args[0])).dtype == result.dtype
               ? Op{"aten::clone", {args[0]}}
               : Op{"aten::to.dtype", {args[0], result.dtype}};
  }
  if ((op.schema == "aten::add.out" && args[2] == Arg{1}) || op.schema == "aten::mul.out")
    return Op{cat("python::", name, "_out_"), {args.back(), args[0], args[1]}};
  return std::nullopt;
}

std::vector<Op> as_foreach(const TracedOp& op) {
  std::vector<Op> ops;
  if ((op.schema != "aten::_foreach_add_.List" && op.schema != "aten::_foreach_mul_.List") ||
      op.needed != 2)
    return ops;
  const auto* targets = std::get_if<std::vector<Ref>>(&op.args.front());
  for (std::size_t i = 0; targets != nullptr && i < targets->size(); ++i)
    ops.push_back({cat("python::", base_name(op.schema).substr(1)),
                   {(*targets)[i], std::get<std::vector<Ref>>(op.args[1]).at(i)}});
  return ops;
}

void drop_redundant_slice_bounds(Op& op) {
  if (op.schema != "aten::slice.Tensor") return;
  if (argument_of(op, "start") == Arg{0}) set_argument(op, "start", None{});
  if (argument_of(op, "end") == Arg{std::numeric_limits<std::int64_t>::max()})
    set_argument(op, "end", None{});
}

}  // namespace

std::vector<Op> table_spelling(const TracedOp& op, std::size_t result, const Layouts& layouts) {
  const std::string_view name = base_name(op.schema);
  if (!op.results.at(result)) return as_foreach(op);
  const Layout& layout = op.results[result]->layout;
  std::optional<Op> found = as_constant(op, name, layout, layouts);
  if (!found && !name.starts_with("arange") && name != "full") found = same_op_in_table(op, name);
  if (!found) found = as_subscript(op, name, layouts);
  if (!found) found = as_another_op(op, name, layout, layouts);
  if (found && has_several_results(*found) == op.several) {
    found->pick = static_cast<std::int64_t>(result);
    drop_redundant_slice_bounds(*found);
    return {*found};
  }
  // The table lacks the in-place variants of some ops. Those become the functional op and a copy_.
  if (name.ends_with('_')) found = same_op_in_table(op, name.substr(0, name.size() - 1));
  if (!found || op_info(*found).rule.kind != Rule::Kind::pointwise) return {};
  return {*found, {"aten::copy_", {op.args[0], Ref{Ref::Source::local, 0}}}};
}

}  // namespace viewfuzz
