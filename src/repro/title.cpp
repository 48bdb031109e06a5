#include "repro/title.h"

#include <algorithm>
#include <regex>

#include "ir/compile_traits.h"
#include "ir/phrases.h"
#include "ops/op_table.h"
#include "oracles/oracles.h"
#include "oracles/symptom.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostOpsInTitle = 3;
constexpr std::size_t kLongestPython = 100;

std::string_view spell_stage(std::optional<Stage> stage) {
  constexpr std::array<std::string_view, kStageNames.size()> names{
      "Dynamo",      "AOTAutograd",  "A decomposition", "Inductor",
      "AOTInductor", "The subclass", "The backend",     "An op"};
  return stage ? names.at(static_cast<std::size_t>(*stage)) : "torch.compile";
}

// "flip()" or "view(int16)"
std::string spell_op_name(const Op& op) {
  std::string_view name = base_name(op.schema);
  if (op_info(op).is_statement && !op.user) name.remove_suffix(1);
  const auto* dtype = op.args.size() > 1 ? std::get_if<DType>(&op.args[1]) : nullptr;
  return cat(name, '(', dtype != nullptr ? name_of(*dtype) : "", ')');
}

// "mul_() through unfold()", or "add_() after clone()". The last op comes first.
std::string spell_ops(const Program& program) {
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < program.ops.size(); ++i) shown.push_back(i);
  const auto says_little = [&](std::size_t i) {
    return is_plain(program.ops[i]) && !writes(program.ops[i]);
  };
  while (shown.size() > kMostOpsInTitle) {
    const auto plain = std::ranges::find_if(shown, says_little);
    shown.erase(plain == shown.end() ? shown.begin() : plain);
  }
  std::string text = spell_op_name(program.ops[shown.back()]);
  for (std::size_t k = shown.size() - 1; k > 0; --k) {
    const Op& later = program.ops[shown[k]];
    const std::vector<Ref> read = operands(later);
    const bool reads_it = std::ranges::count(read, op_ref(shown[k - 1])) > 0;
    const bool writes_to_it = writes(later) && read.front() == op_ref(shown[k - 1]);
    text += cat(writes_to_it ? " through "
                : reads_it   ? " of "
                             : " after ",
                spell_op_name(program.ops[shown[k - 1]]));
  }
  return text;
}

// What the reducer could not make plain about an input: "transposed int8".
std::string spell_oddity(const Input& input) {
  const Layout& layout = input.layout;
  const std::string_view form = input.conj                 ? "conjugated"
                                : input.neg                ? "lazily negated"
                                : numel(layout.shape) == 0 ? "empty"
                                : overlaps_itself(layout)  ? "expanded"
                                : extent(layout) - layout.offset > numel(layout.shape) ? "strided"
                                : !is_contiguous(layout) ? "transposed"
                                : layout.offset != 0     ? "offset"
                                                         : "";
  const std::string_view dtype = layout.dtype == DType::float32 ? "" : name_of(layout.dtype);
  return cat(form, form.empty() || dtype.empty() ? "" : " ", dtype);
}

std::string spell_inputs(const Call& call) {
  if (call.buffers.size() < call.inputs.size()) return ", on inputs that share memory";
  for (const Input& input : call.inputs) {
    if (const std::string oddity = spell_oddity(input); !oddity.empty())
      return cat(", on ",
                 std::string_view("eio").find(oddity[0]) == std::string::npos ? "a " : "an ",
                 oddity, " input");
  }
  return "";
}

std::string spell_options(Traits options, const Failure& failure) {
  options.erase("lazy input");
  if (failure.kind == Kind::grad) options.erase("backward");
  const std::map<std::string, std::string> phrases{
      {"dynamic", "dynamic shapes"},    {"backward", "a backward pass"},
      {"graph break", "a graph break"}, {"disk cache", "the disk cache"},
      {"real sizes", "large tensors"},  {"scalar argument", "a scalar argument"}};
  const auto spell = [&](const std::string& option) {
    return phrases.contains(option) ? phrases.at(option) : option;
  };
  std::vector<std::string> others;
  std::string modes;
  for (const std::string& option : options) {
    if (option.starts_with("under ")) {
      modes += ", " + option;
    } else {
      others.push_back(spell(option));
    }
  }
  return cat(others.empty() ? "" : ", with ", join(others, " and "), modes);
}

// It goes between the stage and the ops.
std::string spell_effect(const Failure& failure) {
  const std::string_view partner =
      failure.other.role == TensorRef::Role::input ? "an input" : "another output";
  switch (failure.kind) {
    case Kind::value:
    case Kind::mutation:
      if (failure.best_effort.value_or(failure.severity) == Severity::high)
        return failure.kind == Kind::value ? "computes wrong values for"
                                           : "leaves wrong data in an input after";
      return is_inexact(failure.allowed.dtype) &&
                     interval::touches_zero(failure.allowed.bounds.at(failure.first_wrong).range)
                 ? "gives a zero the other sign in"
                 : "differs from eager after a signed zero or an overflow in";
    case Kind::grad:
      return "computes wrong gradients for";
    case Kind::state:
      return failure.variable.first.find("log") != std::string::npos
                 ? "computes a wrong result for"
                 : "loses or changes a side effect of";
    case Kind::memory:
      return "touches memory outside its tensors in";
    case Kind::alias:
      return failure.shared ? cat("returns an alias of ", partner, " from")
                            : cat("returns a copy instead of a view of ", partner, " from");
    case Kind::shape:
    case Kind::dtype:
      return cat("returns a wrong ", name_of(failure.kind), " from");
    case Kind::layout:
      return "returns other strides than eager from";
    case Kind::timeout:
      return "hangs on";
    case Kind::crash:
      return "crashes on";
    case Kind::compile_error:
      break;
  }
  return "fails on";
}

// Without what differs between machines and runs.
std::string spell_error(const Raised& error) {
  static const std::regex varying(R"((/[\w.+-]+){2,}/| at 0x[0-9a-f]+)");
  const std::string message = std::regex_replace(headline(error), varying, "");
  const std::string frame = raising_frame(error);
  if (message.empty()) return error.type + (frame.empty() ? "" : " in " + frame);
  return one_line(cat(error.type, ": ", message), kLongestMessage);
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

std::string title_of(const Program& program, const Failure& failure, std::optional<Stage> stage) {
  if (is_op_fault(failure.error)) return cat(spell_ops(program), ": ", op_fault_of(failure.error));
  Traits options = compile_traits_of(program);
  std::string subject = spell_ops(program) + spell_inputs(program.calls.back());
  if (is_all_python(program, failure)) {
    const Traits forms = python_traits_of(program);
    for (const std::string& form : forms) options.erase(form);
    subject = cat('`', one_line(join(forms, "; "), kLongestPython), '`');
  }
  const bool is_later = failure.kind == Kind::state && failure.call > 0;
  return cat(spell_stage(stage), ' ', spell_effect(failure), ' ', subject,
             spell_options(options, failure), is_later ? ", in a later call" : "",
             failure.error.type.empty() ? "" : ": " + spell_error(failure.error),
             failure.best_effort ? " (best effort)" : "");
}

}  // namespace viewfuzz
