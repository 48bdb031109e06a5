#include "triage/causes.h"

#include <algorithm>
#include <regex>

#include "ir/switches.h"
#include "ops/op_table.h"
#include "oracles/oracles.h"
#include "reduce/edit.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

bool has_role(const Program& program, std::initializer_list<std::string_view> roles) {
  return std::any_of(program.ops.begin(), program.ops.end(), [&](const Op& op) {
    return std::find(roles.begin(), roles.end(), role_of(op)) != roles.end();
  });
}

bool is_blamed_on_a_pattern(const Triage& triage) {
  return is_blamed_on(triage.details, CompilerStep::Kind::pass) &&
         triage.details.culprit->name.starts_with("pass_pattern");
}

bool comes_from_strides(const Triage& triage) {
  return triage.origin.value_or(triage.failure).kind == Kind::layout;
}

// A pass that changes what aliases what has one fault, and so has a step that leads to one error in
// one place.
std::optional<std::string> cause_by_culprit(const Triage& triage) {
  const std::string culprit = describe(triage.details.culprit);
  if (triage.failure.kind == Kind::compile_error && !culprit.empty())
    return cat(symptom_of(triage.failure), " by ", culprit);
  const Failure& failure = triage.hidden_alias.value_or(triage.failure);
  if (failure.kind != Kind::alias || !is_blamed_on(triage.details, CompilerStep::Kind::pass))
    return std::nullopt;
  return cat(what_of(failure), " by ", culprit);
}

// A pass that overlooks a bitcast raises or computes something else, as the dtypes have it.
std::optional<std::string> cause_by_bitcast(const Triage& triage) {
  const std::string culprit = describe(triage.details.culprit);
  if (!is_blamed_on(triage.details, CompilerStep::Kind::pass) || is_blamed_on_a_pattern(triage) ||
      triage.hidden_alias || !has_role(triage.program, {"bitcast"}) ||
      (!is_wrong_data(triage.failure) && triage.failure.kind != Kind::compile_error))
    return std::nullopt;
  return cat("a bitcast in ", culprit, " |");
}

// Inductor hands an op to eager's kernel without the layout that it needs, whatever made the
// operand.
std::optional<std::string> cause_by_fallback(const Triage& triage) {
  const std::vector<std::string>& frames = triage.failure.error.frames;
  const auto falls_back = [](const std::string& frame) {
    return frame.ends_with("_inductor/ir.py:process_kernel");
  };
  if (std::none_of(frames.begin(), frames.end(), falls_back)) return std::nullopt;
  return cat(symptom_of(triage.failure), " in a fallback |");
}

// The code for one op gets strides wrong in one way, and words one error after the dtypes at hand.
std::optional<std::string> cause_by_op(const Triage& triage) {
  const std::string culprit = describe(triage.details.culprit);
  if (is_blamed_on_a_pattern(triage) && comes_from_strides(triage)) {
    Traits roles = traits_of(triage.program, triage.failure);
    for (const std::string& way : compile_traits_of(triage.program)) roles.erase(way);
    return cat("other strides by a pattern of ", join(roles, ", "), " |");
  }
  if (!is_blamed_on(triage.details, CompilerStep::Kind::lowering) &&
      !is_blamed_on(triage.details, CompilerStep::Kind::decomposition))
    return std::nullopt;
  if (comes_from_strides(triage)) return cat("other strides by ", culprit, " |");
  if (!message_identifies_bug(triage.failure)) return std::nullopt;
  return cat(triage.failure.error.type, " in ", raising_frame(triage.failure.error), " by ",
             culprit, " |");
}

// AOTAutograd turns a write into a fresh result, whose strides depend on the op. A view that is
// made of that result may then refuse it.
std::optional<std::string> cause_by_write(const Triage& triage) {
  static const std::regex refuses_strides(R"(stride\(|with stride 1|Cannot view a tensor)");
  const Failure& failure = triage.failure;
  if (triage.stage != Stage::aot_autograd || !has_write(triage.program) ||
      features_of(triage.program).contains("shared inputs"))
    return std::nullopt;
  if (comes_from_strides(triage) || std::regex_search(headline(failure.error), refuses_strides))
    return "other strides after a write |";
  if (failure.kind != Kind::compile_error) return std::nullopt;
  return cat(symptom_of(failure), " after a write |");
}

// Once a write to an input is done in place, a copy of the written values seems needless.
std::optional<std::string> cause_by_written_input(const Triage& triage) {
  const Failure& failure = triage.failure;
  if (triage.stage != Stage::inductor || failure.kind != Kind::alias || !failure.shared ||
      failure.other.role != TensorRef::Role::input)
    return std::nullopt;
  const Program& program = triage.program;
  const Interpreter state = state_after(program, program.calls.front(), program.ops.size());
  const auto writes_to_it = [&](const Op& op) {
    return writes(op) && state.describe(operands(op).front()).storage ==
                             state.describe(input_ref(failure.other.index)).storage;
  };
  if (std::none_of(program.ops.begin(), program.ops.end(), writes_to_it)) return std::nullopt;
  return "a copy of a written input is that input |";
}

// Inductor passes a written argument to a user's op or kernel by way of as_strided.
std::optional<std::string> cause_by_offset(const Triage& triage) {
  const Program& program = triage.program;
  const auto is_only_shifted = [](const Input& input) {
    return input.layout.offset != 0 && is_contiguous(input.layout);
  };
  if (triage.stage != Stage::inductor || !is_wrong_data(triage.failure) ||
      program.calls.size() != 1 || features_of(program).contains("shared inputs") ||
      !has_role(program, {"as_strided", "custom op", "triton kernel"}) ||
      std::ranges::none_of(program.calls.front().inputs, is_only_shifted))
    return std::nullopt;
  return "as_strided of an input at an offset |";
}

// An op that cannot take an expanded operand meets one in the gradient of a sum, too.
std::optional<std::string> cause_by_expansion(const Triage& triage) {
  const Program& program = triage.program;
  const auto is_expanded = [](const Input& input) { return overlaps_itself(input.layout); };
  const bool is_summed = triage.failure.kind == Kind::grad && has_role(program, {"sum"});
  if (triage.stage == Stage::backend || has_write(program) ||
      (!is_summed && std::ranges::none_of(program.calls.front().inputs, is_expanded)))
    return std::nullopt;
  Traits traits = traits_of(program, triage.failure);
  for (const char* trait : {"backward", "sum", "bitcast"}) traits.erase(trait);
  if (traits.size() != 1) return std::nullopt;
  return cat(*traits.begin(), " of an expanded tensor |");
}

std::optional<std::string> cause_without_switches(const Triage& triage) {
  const Traits innocent = irrelevant_switches(triage.program, triage.stage);
  Program plain = triage.program;
  for (const std::string& name : innocent) plain.compile.switches.erase(name);
  if (innocent.empty() ||
      (triage.failure.kind != Kind::alias && traits_of(plain, triage.failure).empty()))
    return std::nullopt;
  return signature_of(plain, triage.failure, triage.stage);
}

// Inductor keeps the strides of outputs, and lays out as it likes a temporary that one is a view
// of.
std::optional<std::string> cause_by_temporary(const Triage& triage) {
  const Program& program = triage.program;
  const TensorRef subject = triage.failure.subject;
  if (triage.stage != Stage::inductor || triage.failure.kind != Kind::layout ||
      subject.role != TensorRef::Role::output)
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
  if (!is_wrong_data(failure) || failure.severity != Severity::low || failure.best_effort ||
      ops.size() != 1)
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
  if (triage.stage != Stage::aot_autograd || failure.best_effort || !is_wrong_data(failure))
    return std::nullopt;
  Traits traits = traits_of(triage.program, failure);
  for (const Op& op : triage.program.ops) {
    if (op_info(op).rule.kind == Rule::Kind::pointwise || role_of(op) == "constant")
      traits.erase(std::string(role_of(op)));
  }
  if (traits.erase("write") == 0 || traits.empty()) return std::nullopt;
  if (traits.size() > 1 && traits.erase("complex") != 0) traits.insert("bitcast");
  return cat(symptom_of(failure), " of a write with ", join(traits, ", "), " |");
}

std::optional<std::string> cause_by_switch(const Triage& triage) {
  const auto& names = triage.program.compile.switches;
  if (names.size() != 1 || !switch_named(*names.begin()).has_own_code ||
      !triage.failure.error.type.empty() || triage.failure.severity != Severity::high)
    return std::nullopt;
  const bool reinterprets = has_role(triage.program, {"bitcast", "complex"});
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
  if (triage.stage != Stage::aot_autograd || triage.failure.best_effort) return std::nullopt;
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
       {cause_without_switches, cause_by_expansion, cause_by_offset, cause_by_written_input,
        cause_by_bitcast, cause_by_fallback, cause_by_culprit, cause_by_op, cause_by_write,
        cause_by_temporary, cause_by_scalar, cause_by_view, cause_by_switch, cause_by_guard,
        cause_by_break}) {
    if (std::optional<std::string> cause = rule(triage)) causes.push_back(std::move(*cause));
  }
  return causes;
}

}  // namespace viewfuzz
