// Puts one optional argument back at its default, as in x.sum(0, keepdim=True) to x.sum(0).
#include "ops/op_table.h"
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates drop_optional_arguments(const Program& program) {
  Candidates candidates;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    const Op& op = program.ops[i];
    for (const Parameter& parameter : op_info(op).parameters) {
      const std::optional<Arg>& default_value = parameter.default_value;
      if (!default_value || argument_of(op, parameter.name) == *default_value) continue;
      Program candidate = program;
      set_argument(candidate.ops[i], parameter.name, *default_value);
      candidates.push_back(pruned(std::move(candidate)));
    }
  }
  return candidates;
}

}  // namespace viewfuzz
