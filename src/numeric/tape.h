// Envelopes for gradients: reverse-mode differentiation over intervals, with a node for each real
// number that a program computes. Nodes follow memory, so views and in-place ops need no rules.
#pragma once

#include <vector>

#include "numeric/interval.h"

namespace viewfuzz {

class Tape {
 public:
  using Node = std::uint32_t;
  static constexpr Node kConstant = 0;

  // The number depends on `from`, with this derivative.
  struct Edge {
    Node from = kConstant;
    Interval slope;
  };

  // Edges may only lead to earlier nodes.
  Node add(DType part, std::vector<Edge> edges);

  // Adds a term to a node's gradient.
  void seed(Node node, const Interval& term);

  // Carries the seeds back to every node. Terms may be added in any order, and rounded to the
  // narrowest dtype that they passed through.
  void run_backward();

  const Interval& gradient(Node node) const { return nodes_[node].gradient; }

 private:
  struct Entry {
    DType part = DType::float64;
    std::vector<Edge> edges;
    std::vector<Interval> terms;
    std::vector<DType> rounded_to;
    Interval gradient;
  };

  std::vector<Entry> nodes_{1};
};

}  // namespace viewfuzz
