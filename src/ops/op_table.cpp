#include "ops/op_table.h"

#include <algorithm>
#include <regex>
#include <unordered_map>

#include "base/error.h"
#include "ops/python_template.h"
#include "ops/user_ops.h"

namespace viewfuzz {
namespace {

// A program file chooses the op and its keywords, and they are pasted into Python that is run. So
// they must be plain identifiers, and the op must not touch files or storages.
void check_pass_through(const Op& op) {
  constexpr std::size_t longest = 100;
  static const std::regex schema(
      R"(aten::(?!__|from_file|save|_print|set_|resize_)[A-Za-z_]\w*(\.[A-Za-z_]\w*)?)");
  static const std::regex keyword(R"([A-Za-z]\w*)");
  if (op.schema.size() > longest || !std::regex_match(op.schema, schema))
    throw InvalidProgram(
        cat('"', one_line(op.schema), "\" is no ATen op that can be passed through"));
  const std::vector<std::string>& keywords = op.pass_through->keywords;
  for (const std::string& name : keywords) {
    if (name.size() > longest || !std::regex_match(name, keyword) || name == "out" ||
        keywords.size() > op.args.size())
      throw InvalidProgram(cat(op.schema, " cannot take the keyword \"", one_line(name), '"'));
  }
  if (writes(op) && (op.args.empty() || !std::holds_alternative<Ref>(op.args[0])))
    throw InvalidProgram(cat("the first argument of ", op.schema, " must be a tensor"));
}

OpInfo with_expanded_template(OpInfo entry) {
  if (entry.python.empty()) entry.python = cat("{0}.", base_name(entry.schema), "(...)");
  entry.python = expand_template(entry.python, entry.parameters);
  check_template(entry.python, entry.parameters);
  return entry;
}

std::size_t position_of(const Op& op, std::string_view name) {
  const Parameters& parameters = op_info(op).parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].name == name) return i;
  }
  throw InvalidProgram(cat(op.schema, ": argument `", name, "` is unknown. The op takes ",
                           join(parameters, ", ", [](const Parameter& p) { return p.name; })));
}

const Arg& default_at(const Op& op, std::size_t position) {
  const Parameter& parameter = op_info(op).parameters.at(position);
  if (parameter.default_value) return *parameter.default_value;
  throw InvalidProgram(
      cat(op.schema, ": argument ", position, " (", parameter.name, ") is missing"));
}

}  // namespace

const std::vector<OpInfo>& op_table() {
  static const std::vector<OpInfo> table = [] {
    std::vector<OpInfo> all;
    for (const auto part :
         {view_ops,        reinterpreting_ops, movement_ops, pointwise_ops, library_function_ops,
          reduction_ops,   strided_ops,        constant_ops, division_ops,  indexing_ops,
          subscript_ops,   assignment_ops,     product_ops,  quantized_ops, extension_ops,
          function_ops,    activation_ops,     softmax_ops,  norm_ops,      attention_ops,
          convolution_ops, window_ops,         loss_ops,     embedding_ops, order_ops}) {
      for (OpInfo& entry : part()) all.push_back(with_expanded_template(std::move(entry)));
    }
    return all;
  }();
  return table;
}

const OpInfo& op_info(const Op& op) {
  static const OpInfo passed_through{.rule = {.kind = Rule::Kind::probed}};
  static const OpInfo passed_shift{.rule = passed_through.rule, .require = require_defined_shift};
  static const OpInfo user_op{.takes_gradients = false};
  static const OpInfo user_statement{.is_statement = true, .takes_gradients = false};
  if (op.user) return op.user->result ? user_op : user_statement;
  if (op.pass_through) {
    const std::string_view name = base_name(op.schema);
    const bool shifts =
        name.starts_with("bitwise_left_shift") || name.starts_with("bitwise_right_shift");
    return shifts ? passed_shift : passed_through;
  }
  static const auto by_schema = [] {
    std::unordered_map<std::string_view, const OpInfo*> index;
    for (const OpInfo& entry : op_table()) index[entry.schema] = &entry;
    return index;
  }();
  const auto found = by_schema.find(op.schema);
  if (found == by_schema.end()) {
    throw InvalidProgram(cat("unknown op \"", one_line(op.schema),
                             "\"; `viewfuzz generate --list-ops` names the known ones"));
  }
  return *found->second;
}

void check_arguments(const Op& op) {
  if (op.pick != 0 && !has_several_results(op)) {
    throw InvalidProgram(cat(op.schema, " has one result, so it takes no \"pick\""));
  }
  if (op.user) return check_user_call(op);
  if (op.pass_through) return check_pass_through(op);
  check_against(op_info(op).parameters, op);
}

const Arg& argument_of(const Op& op, std::string_view name) {
  const std::size_t position = position_of(op, name);
  return position < op.args.size() ? op.args[position] : default_at(op, position);
}

void set_argument(Op& op, std::string_view name, Arg value) {
  const std::size_t position = position_of(op, name);
  while (op.args.size() < position) op.args.push_back(default_at(op, op.args.size()));
  if (position == op.args.size()) op.args.emplace_back();
  op.args[position] = std::move(value);
  // The argument that a twin replaces has to stay.
  const Parameters& parameters = op_info(op).parameters;
  const std::size_t kept = std::max(parameters.required(), op.twin ? op.twin->position + 1 : 0);
  while (op.args.size() > kept && op.args.back() == default_at(op, op.args.size() - 1))
    op.args.pop_back();
}

const Shape& list_argument(const Arg& arg) {
  if (const auto* list = std::get_if<Shape>(&arg)) return *list;
  throw InvalidProgram("an argument must be a list of integers");
}

bool has_several_results(const Op& op) {
  if (op.user) return op.user->several;
  return op.pass_through ? op.pass_through->several : op_info(op).python.ends_with("[{pick}]");
}

std::vector<Ref> updated_operands(const Op& op) {
  std::vector<Ref> refs;
  for (std::size_t i = 0; op.user && i < op.user->operands.size(); ++i) {
    if (op.user->operands[i].after) refs.push_back(operands(op).at(i));
  }
  for (const std::size_t position : op_info(op).updates) {
    if (const auto* ref = std::get_if<Ref>(&op.args.at(position))) refs.push_back(*ref);
  }
  return refs;
}

bool has_prelude(const Program& program) {
  return std::any_of(program.ops.begin(), program.ops.end(),
                     [](const Op& op) { return !op_info(op).prelude.empty(); });
}

std::string_view role_of(const Op& op) {
  if (op.user) return op.schema;  // which no op of torch's shares
  const OpInfo& entry = op_info(op);
  if (!entry.role.empty()) return entry.role;
  const std::string_view name = base_name(op.schema);
  return name.substr(0, name.size() - (writes(op) ? 1 : 0));
}

}  // namespace viewfuzz
