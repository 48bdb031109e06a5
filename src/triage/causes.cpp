#include "triage/causes.h"

#include <algorithm>

#include "ir/op_table.h"
#include "ir/switches.h"
#include "triage/edit.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

// A pass that changes what aliases what has one fault, and so has a step that leads to one error in
// one place.
std::optional<std::string> cause_by_culprit(const Triage& triage) {
  const std::string& culprit = triage.exhibit.culprit;
  if (triage.failure.kind == Kind::compile_error && !culprit.empty())
    return cat(symptom_of(triage.failure), " by ", culprit);
  const Failure& failure = triage.hidden_alias.value_or(triage.failure);
  if (failure.kind != Kind::alias || !culprit.starts_with("pass ")) return std::nullopt;
  return cat(what_of(failure), " by ", culprit);
}

// The code for one op gets strides wrong in one way, and words one error after the dtypes at hand.
std::optional<std::string> cause_by_op(const Triage& triage) {
  const std::string& culprit = triage.exhibit.culprit;
  if (!culprit.starts_with("lowering ") && !culprit.starts_with("decomposition "))
    return std::nullopt;
  if (triage.failure.kind == Kind::layout) return cat("other strides by ", culprit, " |");
  if (!is_telling(triage.failure)) return std::nullopt;
  return cat(triage.failure.error.type, " in ", raising_frame(triage.failure.error), " by ",
             culprit, " |");
}

// AOTAutograd turns a write into a fresh result, whose strides depend on the op.
std::optional<std::string> cause_by_write(const Triage& triage) {
  const std::vector<Op>& ops = triage.program.ops;
  if (triage.stage != "aot_autograd" || triage.failure.kind != Kind::layout ||
      std::none_of(ops.begin(), ops.end(), writes))
    return std::nullopt;
  return "other strides after a write |";
}

// Inductor keeps the strides of outputs, and lays out as it likes a temporary that one is a view
// of.
std::optional<std::string> cause_by_temporary(const Triage& triage) {
  const Program& program = triage.program;
  const Subject subject = triage.failure.subject;
  if (triage.stage != "inductor" || triage.failure.kind != Kind::layout ||
      subject.role != Subject::Role::output)
    return std::nullopt;
  const Ref output = program.outputs.at(subject.index);
  if (is_input(output)) return std::nullopt;
  const Call& call = program.calls.front();
  Interpreter state = state_after(program, call, output.index);
  if (!state.run(program.ops[output.index]).is_view ||
      state.describe(output).storage < call.buffers.size())
    return std::nullopt;
  return "other strides in a view of a temporary |";
}

// The signs of zeros in a complex scalar are lost in printing it, whatever op takes it.
std::optional<std::string> cause_by_scalar(const Triage& triage) {
  const Failure& failure = triage.failure;
  const std::vector<Op>& ops = triage.program.ops;
  if ((failure.kind != Kind::value && failure.kind != Kind::mutation) ||
      failure.severity != Severity::low || failure.best_effort || ops.size() != 1)
    return std::nullopt;
  const auto has_a_zero = [](const Arg& arg) {
    const auto* number = std::get_if<std::complex<double>>(&arg);
    return number != nullptr && (number->real() == 0 || number->imag() == 0);
  };
  if (std::none_of(ops[0].args.begin(), ops[0].args.end(), has_a_zero)) return std::nullopt;
  return cat("a zero in a complex scalar, in ", triage.stage, " |");
}

// AOTAutograd leaves arithmetic to eager's kernels. If it loses a write through a view, the
// arithmetic that stays in the program only makes the loss show.
std::optional<std::string> cause_by_view(const Triage& triage) {
  const Failure& failure = triage.failure;
  if (triage.stage != "aot_autograd" || failure.best_effort ||
      (failure.kind != Kind::value && failure.kind != Kind::mutation))
    return std::nullopt;
  Traits traits = traits_of(triage.program, failure);
  for (const Op& op : triage.program.ops) {
    if (op_info(op).rule.kind == Rule::Kind::pointwise || role_of(op) == "constant")
      traits.erase(std::string(role_of(op)));
  }
  if (traits.erase("write") == 0 || traits.empty()) return std::nullopt;
  return cat(symptom_of(failure), " of a write with ", join(traits, ", "), " |");
}

std::optional<std::string> cause_by_switch(const Triage& triage) {
  const auto& names = triage.program.compile.switches;
  if (names.size() != 1 || !switch_named(*names.begin()).has_own_code ||
      !triage.failure.error.type.empty() || triage.failure.severity != Severity::high)
    return std::nullopt;
  const bool reinterprets = features_of(triage.program).contains("bitcast");
  return cat("silent under ", *names.begin(), reinterprets ? ", with a bitcast |" : " |");
}

// For each input, the first one that lies in the same storage.
std::vector<std::ptrdiff_t> sharing_in(const Call& call) {
  std::vector<std::ptrdiff_t> firsts;
  firsts.reserve(call.inputs.size());
  for (const Input& input : call.inputs) {
    const auto shares = [&](const Input& other) { return other.buffer == input.buffer; };
    firsts.push_back(std::find_if(call.inputs.begin(), call.inputs.end(), shares) -
                     call.inputs.begin());
  }
  return firsts;
}

// The reducer has dropped the first call unless the failure needs what was compiled for it.
std::optional<std::string> cause_by_guard(const Triage& triage) {
  const std::vector<Call>& calls = triage.program.calls;
  if (sharing_in(calls.front()) == sharing_in(calls.back()) || triage.program.compile.disk_cache)
    return std::nullopt;
  return "no guard on which inputs share a storage |";
}

// Whether the graph that starts at op `first` writes to inputs of its own that share a storage.
bool writes_to_aliases_from(const Program& program, std::size_t first) {
  const Interpreter state = state_after(program, program.calls.front(), program.ops.size());
  std::vector<Ref> used = program.outputs;
  std::set<std::size_t> written;
  for (const Op& op : std::span(program.ops).subspan(first)) {
    const std::vector<Ref> refs = operands(op);
    used.insert(used.end(), refs.begin(), refs.end());
    if (writes(op)) written.insert(state.describe(refs.front()).storage);
  }
  std::set<std::size_t> seen;
  for (const Ref ref : std::set(used.begin(), used.end())) {
    const std::size_t storage = state.describe(ref).storage;
    const bool comes_in = is_input(ref) || ref.index < first;
    if (comes_in && written.contains(storage) && !seen.insert(storage).second) return true;
  }
  return false;
}

// A tensor and its view that cross a graph break are inputs that share a storage.
std::optional<std::string> cause_by_break(const Triage& triage) {
  const Program& program = triage.program;
  if (triage.stage != "aot_autograd" || triage.failure.best_effort) return std::nullopt;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    if (!program.ops[i].graph_break || !writes_to_aliases_from(program, i)) continue;
    return cat(what_of(triage.failure), " | ", triage.stage, " | shared inputs");
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> causes_of(const Triage& triage) {
  std::vector<std::string> causes;
  for (const auto rule :
       {cause_by_culprit, cause_by_op, cause_by_write, cause_by_temporary, cause_by_scalar,
        cause_by_view, cause_by_switch, cause_by_guard, cause_by_break}) {
    if (std::optional<std::string> cause = rule(triage)) causes.push_back(std::move(*cause));
  }
  return causes;
}

}  // namespace viewfuzz
