#include "ops/check_python.h"

#include "base/error.h"
#include "ir/phrases.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

void check_values(const Call& call, const std::string& where) {
  if (!call.mode.empty() && find_form(kMode, call.mode) == nullptr) {
    throw InvalidProgram(
        cat(where, ".mode must be one of ",
            join(forms_of(kMode), "; ", [](const Form& form) { return form.name; })));
  }
  for (const auto& [name, value] : call.values) {
    const auto variable = std::ranges::find(variables(), name, &Variable::name);
    if (variable == variables().end())
      throw InvalidProgram(cat(where, ".values: there is no variable ", one_line(name)));
    if (value != kKept && std::ranges::count(variable->values, value) == 0) {
      throw InvalidProgram(cat(where, ".values.", name, " must be \"", kKept, "\" or one of ",
                               join(variable->values, "; ")));
    }
  }
}

bool is_python_number(const Arg& arg) {
  return std::holds_alternative<std::int64_t>(arg) || std::holds_alternative<double>(arg) ||
         std::holds_alternative<bool>(arg);
}

void check_passed(const Op& op, const Op::Twin& passed, const std::string& where) {
  if (!can_be_passed(op, passed.position) || !is_python_number(passed.arg) || op.twin)
    throw InvalidProgram(cat(where, ".passed must name a number, and give another"));
  Op other = op;
  other.args[passed.position] = passed.arg;
  check_arguments(other);
}

bool computes_a_new_tensor(const Op& op) {
  const Rule::Kind kind = op_info(op).rule.kind;
  return op_info(op).family == Family::arithmetic && !operands(op).empty() &&
         role_of(op) != "cast" && (kind == Rule::Kind::pointwise || kind == Rule::Kind::reduce);
}

bool changes_an_operand(const Op& op) {
  return writes(op) || op.user || op_info(op).is_statement || !updated_operands(op).empty();
}

bool may_depend_on_modes(const Op& op) {
  const Family family = op_info(op).family;
  const auto is_other_dtype = [](const Arg& arg) {
    return std::holds_alternative<DType>(arg) && arg != Arg{DType::float32};
  };
  return op.pass_through || op.user || family == Family::product || is_for_models(family) ||
         operands(op).empty() || std::ranges::any_of(op.args, is_other_dtype);
}

// Why a form would change the meaning of the program's ops, or nothing.
std::string_view unmet_need(const Form& form, const Program& program) {
  if (form.needs_forward && any_input(program, &Input::requires_grad))
    return "a program without a backward pass";
  if (form.needs_pure && std::ranges::any_of(program.ops, changes_an_operand))
    return "a program without writes";
  const auto has_other_dtype = [](const Call& call) {
    return std::ranges::any_of(
        call.inputs, [](const Input& input) { return input.layout.dtype != DType::float32; });
  };
  if (form.needs_floats && (std::ranges::any_of(program.ops, may_depend_on_modes) ||
                            std::ranges::any_of(program.calls, has_other_dtype)))
    return "a program in float32, without products or models' ops";
  return "";
}

std::string_view unmet_need_of_body(const Form& form, const Program& program, std::size_t index) {
  const Phrase& block = program.python[index];
  const std::size_t end = std::min(block.first + block.ops, program.ops.size());
  if (form.needs_pure && index + 1 < program.python.size() && program.python[index + 1].first < end)
    return "a body without other Python";
  for (std::size_t i = block.first; i < end; ++i) {
    const Op& op = program.ops[i];
    if (form.needs_pure && (op.graph_break || op.passed)) return "a body without other Python";
    if (form.needs_fresh && !computes_a_new_tensor(op)) return "a body of arithmetic";
  }
  // Such a block gives its results other strides.
  const auto reads_strides = [](const Op& op) {
    return base_name(op.schema).starts_with("as_strided");
  };
  return form.needs_fresh && std::ranges::any_of(program.ops, reads_strides)
             ? "a program without as_strided"
             : "";
}

void check_phrase(const Program& program, std::size_t index) {
  const Phrase& phrase = program.python[index];
  try {
    const Form& form = *nodes_of(phrase).front().form;
    if (index > 0 && phrase.first < program.python[index - 1].first)
      throw InvalidProgram("it starts before the one before it");
    if (const std::string_view need = unmet_need_of_body(form, program, index); !need.empty())
      throw InvalidProgram(cat(form.name, " needs ", need));
  } catch (const InvalidProgram& error) {
    throw InvalidProgram(cat("python[", index, "]: ", error.what()));
  }
}

}  // namespace

void check_python(const Program& program) {
  for (std::size_t c = 0; c < program.calls.size(); ++c)
    check_values(program.calls[c], cat("calls[", c, ']'));
  if (!has_python(program)) return;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    if (const std::optional<Op::Twin>& passed = program.ops[i].passed)
      check_passed(program.ops[i], *passed, cat("ops[", i, ']'));
  }
  for (std::size_t i = 0; i < program.python.size(); ++i) check_phrase(program, i);
  for (const Form* form : forms_in(program)) {
    if (const std::string_view need = unmet_need(*form, program); !need.empty())
      throw InvalidProgram(cat(form->name, " needs ", need));
  }
  if (has_real_sizes(program) || twin_of(program) || any_input(program, &Input::quantized))
    throw InvalidProgram("a program with Python has no real sizes, twin or quantized input");
  // A compiler may leave out or move a draw whose numbers do not matter.
  if (any_form(program, &Form::is_seeded) && any_form(program, &Form::is_random))
    throw InvalidProgram("a program that compares random numbers with eager's can draw no others");
  if (any_form(program, &Form::transforms) && any_form(program, &Form::is_inference))
    throw InvalidProgram("torch.func cannot differentiate under inference_mode, even in eager");
  // Compiled, the two would share one backward graph, which runs only once.
  if (any_input(program, &Input::requires_grad) &&
      std::ranges::any_of(needed_by(program).variables, &Variable::has_gradients))
    throw InvalidProgram("a program has gradients for its inputs or for its Python, and not both");
}

bool can_be_passed(const Op& op, std::size_t position) {
  if (op.pass_through || op.user || position >= op.args.size() ||
      !is_python_number(op.args[position]))
    return false;
  const ArgType type = op_info(op).parameters.at(position).type;
  return type == ArgType::scalar || type == ArgType::tensor_or_scalar || type == ArgType::integer ||
         type == ArgType::floating;
}

}  // namespace viewfuzz
