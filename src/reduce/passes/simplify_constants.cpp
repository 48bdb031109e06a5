// Puts 2 in place of a number that an op computes with. 0 and 1 would make many ops no-ops.
#include "ops/op_table.h"
#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates simplify_constants(const Program& program) {
  Candidates candidates;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    const Op& op = program.ops[i];
    const OpInfo& entry = op_info(op);
    for (std::size_t position = 0; position < op.args.size(); ++position) {
      const Arg& arg = op.args[position];
      const auto* whole = std::get_if<std::int64_t>(&arg);
      const bool is_unusual = whole != nullptr
                                  ? *whole < 0 || *whole > 2
                                  : std::holds_alternative<double>(arg) ||
                                        std::holds_alternative<std::complex<double>>(arg);
      const ArgType type = parameter_at(op, position).type;
      const bool is_value = type == ArgType::scalar || type == ArgType::tensor_or_scalar;
      if (is_unusual && is_value && entry.rule.kind != Rule::Kind::count)
        candidates.emplace_back(program).ops[i].args[position] = 2;
    }
  }
  return candidates;
}

}  // namespace viewfuzz
