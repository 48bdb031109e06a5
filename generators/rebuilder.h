// Replays another program's ops through a Builder, one at a time and with edits, so that the result
// is validated like a generated program.
#pragma once

#include <set>

#include "generators/builder.h"

namespace viewfuzz {

class Rebuilder {
 public:
  // `source` must be valid, and outlive this.
  Rebuilder(Builder& builder, Random& random, const Program& source);

  // The source's inputs are used as they are. Otherwise each is drawn anew when it is first needed.
  void keep_inputs();
  void redraw_input(std::size_t index) { names_.erase(input_ref(index)); }

  // Changes one dtype or size throughout: in inputs, which are drawn anew, and in arguments.
  void retype(DType from, DType to);
  void resize(std::int64_t from, std::int64_t to);

  // One optional argument of the op goes back to its default or, if it is there, gets a value.
  void toggle_optional_argument(std::size_t op) { toggled_.insert(op); }

  // One constant of the op moves to a neighbouring value.
  void nudge_argument(std::size_t op) { nudged_.insert(op); }

  // Later uses of an op's result go to this value.
  void redirect(std::size_t op, Ref to) { names_[op_ref(op)] = to; }

  // Appends the source's op, and returns whether the builder accepted it. An operand whose op was
  // dropped is replaced by an existing value or a new input. With `rewires`, one more is.
  bool append(std::size_t op, bool rewires = false);

  const Layout& layout(Ref ref) const { return layouts_.at(ref); }

 private:
  Ref replacement(Ref missing, int attempt);
  void map_dtypes_and_sizes(Op& op) const;

  Builder& builder_;
  Random& random_;
  const Program& source_;
  std::map<Ref, Layout> layouts_;  // in the source's first call
  std::map<Ref, Ref> names_;       // from the source's values to the builder's
  std::map<DType, DType> dtypes_;
  std::map<std::int64_t, std::int64_t> sizes_;
  std::set<std::size_t> toggled_;  // indices of ops, as is the next
  std::set<std::size_t> nudged_;
};

}  // namespace viewfuzz
