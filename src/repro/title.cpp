#include "repro/title.h"

#include "ir/compile_traits.h"
#include "ir/phrases.h"
#include "ops/op_table.h"
#include "oracles/oracles.h"
#include "oracles/symptom.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostOpsInTitle = 4;
constexpr std::size_t kLongestPython = 100;

std::string spell_ops(const Program& program) {
  std::vector<std::string> names;
  for (const Op& op : program.ops) {
    std::string_view name = base_name(op.schema);
    if (op_info(op).is_statement && !op.user) name.remove_suffix(1);
    names.push_back(cat(name, role_of(op) == "bitcast" ? "(dtype)" : "()"));
  }
  if (names.size() > kMostOpsInTitle) {
    names.erase(names.begin(), names.end() - kMostOpsInTitle + 1);
    names.insert(names.begin(), "...");
  }
  return join(names, ", ");
}

std::string spell_effect(const Failure& failure) {
  const std::string_view partner =
      failure.other.role == TensorRef::Role::input ? "an input" : "another output";
  switch (failure.kind) {
    case Kind::value:
    case Kind::mutation:
      if (failure.best_effort.value_or(failure.severity) == Severity::high) {
        return failure.kind == Kind::value ? "wrong values" : "an input is left with wrong data";
      }
      return is_inexact(failure.allowed.dtype) &&
                     interval::touches_zero(failure.allowed.bounds.at(failure.first_wrong).range)
                 ? "a zero has the other sign"
                 : "differs after a signed zero or an overflow";
    case Kind::grad:
      return "wrong gradients";
    case Kind::state:
      return cat(failure.variable.first.find("log") != std::string::npos
                     ? "a wrong result in Python"
                     : "a lost or wrong side effect",
                 failure.call > 0 ? ", in a later call" : "");
    case Kind::memory:
      if (failure.error.type.empty()) return "touches memory outside its tensors";
      break;
    case Kind::alias:
      return cat(failure.shared ? "a fresh output aliases " : "an output no longer aliases ",
                 partner);
    case Kind::shape:
    case Kind::dtype:
      return cat("wrong ", name_of(failure.kind));
    case Kind::layout:
      return "other strides than in eager";
    case Kind::timeout:
      return "hangs";
    case Kind::crash:
    case Kind::compile_error:
      break;
  }
  if (is_op_fault(failure.error)) return op_fault_of(failure.error);
  const std::string message = scrub_numbers(headline(failure.error));
  const std::string frame = raising_frame(failure.error);
  if (message.empty()) return failure.error.type + (frame.empty() ? "" : " in " + frame);
  return one_line(cat(failure.error.type, ": ", message), kLongestMessage);
}

}  // namespace

bool is_plain(const Op& op) {
  const bool adds_something =
      role_of(op) == "add" && !op.pass_through && op.args[1] != Arg{0} && op.args[1] != Arg{0.0};
  return role_of(op) == "view" || adds_something;
}

bool is_all_python(const Program& program, const Failure& failure) {
  return !program.python.empty() && program.ops.size() == 1 && !program.ops[0].passed &&
         (failure.kind == Kind::state || (is_plain(program.ops[0]) && !writes(program.ops[0])));
}

std::string title_of(const Program& program, const Failure& failure) {
  Traits options = compile_traits_of(program);
  std::string subject = spell_ops(program);
  if (is_all_python(program, failure)) {
    Traits forms;
    for (const Phrase& phrase : program.python) forms.merge(traits_of(phrase));
    for (const std::string& form : forms) options.erase(form);
    subject = one_line(join(forms, "; "), kLongestPython);
  }
  return cat(subject, options.empty() ? "" : cat(" [", join(options, ", "), ']'), ": ",
             spell_effect(failure), failure.best_effort ? " (best effort)" : "");
}

}  // namespace viewfuzz
