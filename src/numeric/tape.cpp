#include "numeric/tape.h"

#include <algorithm>

namespace viewfuzz {
namespace {

namespace iv = interval;

// Kernels differ on whether an unused element with an infinite derivative gets 0 or NaN.
Interval as_gradient(const Interval& x, DType part) {
  if (!iv::is_finite(x)) return iv::anything();
  const Interval out = iv::maybe_flushed(iv::maybe_rounded(x, part), compute_dtype(part));
  return iv::is_finite(out) ? iv::either_zero(out) : iv::anything();
}

}  // namespace

Tape::Node Tape::add(DType part, std::vector<Edge> edges) {
  std::erase_if(edges, [](const Edge& edge) { return edge.from == kConstant; });
  nodes_.push_back({part, std::move(edges), {}, {part}});
  return static_cast<Node>(nodes_.size() - 1);
}

void Tape::seed(Node node, const Interval& term) { nodes_[node].terms.push_back(term); }

void Tape::run_backward() {
  for (std::size_t index = nodes_.size(); index-- > 1;) {
    Entry& node = nodes_[index];
    node.gradient = iv::only_nan();
    node.gradient.nan = false;
    for (const DType dtype : node.rounded_to) {
      for (Interval& term : node.terms) term = as_gradient(term, dtype);
    }
    for (const DType dtype : node.rounded_to)
      node.gradient = iv::hull(node.gradient, iv::sum(node.terms, dtype));
    for (const DType dtype : node.rounded_to) node.gradient = as_gradient(node.gradient, dtype);

    for (const Edge& edge : node.edges) {
      Entry& source = nodes_[edge.from];
      source.terms.push_back(iv::mul(node.gradient, edge.slope));
      if (std::count(source.rounded_to.begin(), source.rounded_to.end(), node.part) == 0)
        source.rounded_to.push_back(node.part);
    }
  }
}

}  // namespace viewfuzz
