#include "python/render.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ir/environment.h"
#include "ir/phrases.h"
#include "ir/switches.h"
#include "ops/freezing.h"
#include "ops/op_table.h"
#include "ops/python_template.h"
#include "ops/real_sizes.h"
#include "python/render_phrases.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kLongestChain = 64;

struct Expression {
  std::string text;
  bool is_operator = false;  // needs brackets inside another expression
};

using Expressions = std::map<Ref, Expression>;

struct ArgSpeller {
  const Expressions& values;
  bool delimited;     // the place is a whole argument of a call
  char brackets = 0;  // those that a list must have; otherwise one item stands bare

  std::string operator()(None /*none*/) const { return "None"; }
  std::string operator()(Ref ref) const {
    const Expression& value = values.at(ref);
    return value.is_operator && !delimited ? cat('(', value.text, ')') : value.text;
  }
  std::string operator()(const std::vector<Ref>& refs) const {
    return cat('[', join(refs, ", ", ArgSpeller{values, true}), ']');
  }
  std::string operator()(bool value) const { return value ? "True" : "False"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const { return python_number(value, DType::float64); }
  std::string operator()(std::complex<double> z) const {
    return cat("complex(", (*this)(z.real()), ", ", (*this)(z.imag()), ')');
  }
  std::string operator()(const Shape& shape) const { return list(shape); }
  std::string operator()(const std::string& text) const { return python_string(text); }
  std::string operator()(const Size& size) const {
    if (!size.of) return std::to_string(size.plus);
    std::string text = cat(ArgSpeller{values, false}(*size.of), ".shape[", size.dim, ']');
    if (size.divisor == 1 && size.plus == 0) return text;
    if (size.divisor != 1) text += cat(" // ", size.divisor);
    if (size.plus != 0) text += cat(size.plus < 0 ? " - " : " + ", std::abs(size.plus));
    return delimited ? text : cat('(', text, ')');
  }
  std::string operator()(const Sizes& sizes) const { return list(sizes); }
  std::string operator()(const std::vector<double>& numbers) const { return list(numbers); }
  std::string operator()(const Indices& indices) const {
    const auto spell = [&](const std::optional<Ref>& index) {
      return index ? values.at(*index).text : "None";
    };
    return cat('[', join(indices, ", ", spell), ']');
  }

  template <typename List>
  std::string list(const List& items) const {
    const std::string text = join(items, ", ", ArgSpeller{values, true});
    if (brackets == '[') return cat('[', text, ']');
    return items.size() != 1 ? cat('(', text, ')') : brackets == '(' ? cat('(', text, ",)") : text;
  }
  std::string operator()(DType dtype) const { return python_dtype(dtype); }
};

// Puts `index` at the dim in argument 1: "[:, 1::2]".
std::string spell_subscript(const Op& op, const std::string& index) {
  constexpr std::int64_t farthest = 64;
  const auto* given = std::get_if<std::int64_t>(&op.args[1]);
  const std::int64_t dim =
      std::clamp<std::int64_t>(given != nullptr ? *given : 0, -farthest, farthest);
  std::vector<std::string> parts(dim >= 0 ? dim + 1 : 1 - dim, ":");
  if (dim < 0) parts.front() = "...";
  parts[dim >= 0 ? dim : 1] = index;
  return cat('[', join(parts, ", "), ']');
}

// `comma` is what an optional argument begins with, if it is shown.
std::string spell_piece(const Op& op, const TemplatePiece& piece, const ArgSpeller& spell,
                        std::string_view comma) {
  const auto arg = [&](std::size_t i) { return std::visit(spell, op.args[i]); };
  const auto is = [&](std::size_t i, const Arg& value) { return op.args[i] == value; };
  const auto listed = [&](std::size_t i, char brackets) {
    return std::visit(ArgSpeller{spell.values, true, brackets}, op.args[i]);
  };
  switch (piece.kind) {
    case TemplatePiece::Kind::text:
      break;
    case TemplatePiece::Kind::argument:
      return arg(piece.position);
    case TemplatePiece::Kind::tuple:
      return listed(piece.position, '(');
    case TemplatePiece::Kind::list:
      return listed(piece.position, '[');
    case TemplatePiece::Kind::optional: {
      const Parameter& parameter = op_info(op).parameters[piece.position];
      if (argument_of(op, parameter.name) == parameter.default_value) return "";
      if (parameter.type == ArgType::reduction) {
        const auto number = std::get<std::int64_t>(op.args[piece.position]);
        return cat(comma, parameter.name, '=', python_string(kReductionNames.at(number)));
      }
      return cat(comma, parameter.name, '=',
                 parameter.accepts_bare_item ? arg(piece.position) : listed(piece.position, '('));
    }
    case TemplatePiece::Kind::slice:
      return spell_subscript(op, cat(is(2, None{}) ? "" : arg(2), ':', is(3, None{}) ? "" : arg(3),
                                     is(4, 1) ? "" : ":" + arg(4)));
    case TemplatePiece::Kind::select:
      return spell_subscript(op, arg(2));
    case TemplatePiece::Kind::index:
      return spell_subscript(op, listed(2, '['));
    case TemplatePiece::Kind::pick:
      return std::to_string(op.pick);
  }
  return std::string(piece.text);
}

Expression spell_pass_through(const Op& op, const Expressions& values) {
  const std::vector<std::string>& keywords = op.pass_through->keywords;
  const std::size_t positional = op.args.size() - keywords.size();
  std::vector<std::string> args;
  for (std::size_t i = 0; i < op.args.size(); ++i) {
    const std::string name = i < positional ? "" : keywords[i - positional];
    std::string value = std::visit(ArgSpeller{values, true, '['}, op.args[i]);
    if (name == "memory_format" && op.args[i] != Arg{}) value = cat("getattr(torch, ", value, ')');
    if (name == "device") value = "DEVICE";
    if (name.empty() || value != "None")
      args.push_back(name.empty() ? value : cat(name, '=', value));
  }
  const std::string name = op.schema.substr(op.schema.rfind(':') + 1);
  return {cat("torch.ops.aten.", name, name.find('.') == std::string::npos ? ".default(" : "(",
              join(args, ", "), ')', has_several_results(op) ? cat('[', op.pick, ']') : "")};
}

Expression spell_user_call(const Op& op, const UserCall& call, const Expressions& values) {
  const std::size_t positional = op.args.size() - call.keywords.size();
  std::vector<std::string> args;
  for (std::size_t i = 0; i < op.args.size(); ++i) {
    args.push_back((i < positional ? "" : call.keywords[i - positional] + '=') +
                   std::visit(ArgSpeller{values, true, '['}, op.args[i]));
  }
  return {
      cat(call.function, '(', join(args, ", "), ')', call.several ? cat('[', op.pick, ']') : "")};
}

Expression spell_op(const Op& op, const Expressions& values) {
  if (op.user) return spell_user_call(op, *op.user, values);
  if (op.pass_through) return spell_pass_through(op, values);
  const std::string& pattern = op_info(op).python;
  const bool is_operator = pattern.starts_with("{0} ") || pattern[0] == '-' || pattern[0] == '~';
  std::string text;
  const std::vector<TemplatePiece> pieces = parse_template(pattern);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const bool is_receiver = i + 1 < pieces.size() && pieces[i + 1].text.starts_with('.');
    const bool is_delimited = !is_operator && i > 0 && !is_receiver;
    text += spell_piece(op, pieces[i], {values, is_delimited}, text.ends_with('(') ? "" : ", ");
  }
  return {text, is_operator};
}

// Adds a function that runs the op to `definitions`, and gives the call to it.
Expression spell_eagerly(const Op& op, std::size_t index, const Expressions& values,
                         std::string& definitions) {
  Expressions inside;
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const Ref ref : operands(op)) {
    if (inside.contains(ref)) continue;
    parameters.push_back(cat('a', parameters.size()));
    inside[ref] = {parameters.back()};
    arguments.push_back(values.at(ref).text);
  }
  definitions +=
      cat("@torch._dynamo.disable\ndef eager", index, '(', join(parameters, ", "), "):\n    ",
          op_info(op).is_statement ? "" : "return ", spell_op(op, inside).text, "\n\n\n");
  return {cat("eager", index, '(', join(arguments, ", "), ')')};
}

// The settings of one of torch's configs, as the entries of a dict.
std::vector<std::string> settings_of(const Compile& compile, const std::string& config) {
  std::vector<std::string> entries;
  for (const auto& [key, value] : compile.settings) {
    if (key.starts_with(config))
      entries.push_back(cat('"', key.substr(config.size() + 1), "\": ", value));
  }
  return entries;
}

// "fullgraph=True, dynamic=False", and any options for Inductor.
std::string spell_compile_arguments(const Program& program, bool breaks = false) {
  constexpr std::array<std::string_view, 3> dynamic{"False", "None", "True"};
  const std::string options = render_options(program.compile);
  return cat(
      "fullgraph=", breaks || has_graph_break(program) || has_python(program) ? "False" : "True",
      ", dynamic=", dynamic.at(static_cast<std::size_t>(program.compile.shapes)),
      options == "{}" ? "" : ", options=" + options);
}

std::string spell_compiled(const Program& program, const RunOptions& run_options) {
  if (run_options.backend == Backend::uncompiled) return "function";
  if (run_options.backend == Backend::audited) return "audited(function)";
  if (run_options.backend == Backend::aoti)
    return cat("through_aoti(function, ", render_options(program.compile), ')');
  const std::string arguments = spell_compile_arguments(program, !run_options.eager_ops.empty());
  if (const std::vector<std::size_t> frozen = frozen_inputs(program); !frozen.empty()) {
    return cat("with_frozen_weights(\n        lambda f: torch.compile(f, backend=BACKEND, ",
               arguments, "), function, [",
               join(frozen, ", ", [](std::size_t i) { return cat(i); }), "]\n    )");
  }
  if (!program.compile.disk_cache)
    return cat("torch.compile(function, backend=BACKEND, ", arguments, ')');
  return cat("through_disk_cache(\n        lambda f: torch.compile(f, backend=BACKEND, ", arguments,
             "),\n        function,",
             twin_of(program) ? "\n        first=(twin, next(make_calls(DEVICE))[1])," : "",
             "\n    )");
}

std::string describe_input(const Call& call, std::size_t index) {
  const Input& input = call.inputs[index];
  const Layout& layout = input.layout;
  std::string text =
      cat(input_name(call, index), ": ", input.quantized ? "quantized " : "",
          input.conj ? "conj " : "", input.neg ? "negated " : "",
          describe(layout.dtype, layout.shape), input.requires_grad ? " with grad" : "");
  if (!is_contiguous(layout)) text += cat(" with strides ", python_tuple(layout.strides));
  if (layout.offset != 0) text += cat(" at offset ", layout.offset);
  for (std::size_t other = 0; other < index; ++other) {
    if (call.inputs[other] == input)
      return cat(input_name(call, index), " is ", input_name(call, other));
    if (call.inputs[other].buffer == input.buffer) {
      return cat(text, " in the storage of ", input_name(call, other));
    }
  }
  return text;
}

// Nothing is chained, since a block may end after any op.
std::string spell_with_python(const Program& program, const std::string& first_line,
                              Expressions values, const std::set<std::size_t>& eager_ops) {
  std::string definitions;
  std::set<Ref> used(program.outputs.begin(), program.outputs.end());
  for (const Op& op : program.ops) {
    for (const Ref ref : operands(op)) used.insert(ref);
  }
  std::vector<OpLines> all;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    Op op = program.ops[i];
    if (op.passed) {
      const Ref constant{Ref::Source::local, i};
      op.args[op.passed->position] = constant;
      values[constant] = {passed_name(i)};
    }
    OpLines& lines = all.emplace_back();
    for (const Ref ref : operands(op)) lines.reads.push_back(values.at(ref).text);
    if (used.contains(op_ref(i))) values[op_ref(i)] = {lines.defines = cat('t', i)};
    lines.text = cat(
        op.graph_break ? "torch._dynamo.graph_break()\n" : "", lines.defines,
        lines.defines.empty() ? "" : " = ",
        (eager_ops.contains(i) ? spell_eagerly(op, i, values, definitions) : spell_op(op, values))
            .text,
        '\n');
  }
  std::vector<std::string> outputs;
  outputs.reserve(program.outputs.size());
  for (const Ref output : program.outputs) outputs.push_back(values.at(output).text);
  return definitions + render_with_phrases(program, first_line, std::move(all), outputs);
}

// What sets a call apart from the one before it.
std::vector<std::string> news_of_call(const Program& program, std::size_t c) {
  const Call& call = program.calls[c];
  std::vector<std::string> news = python_assignments(program, c);
  std::erase(news, "log = []");
  if (c > 0) {
    for (const std::string& old : python_assignments(program, c - 1)) std::erase(news, old);
    for (const auto& [name, value] : call.values) {
      if (value == kKept) news.push_back(name + " is kept");
    }
    if (call.inputs != program.calls[c - 1].inputs)
      news.insert(news.begin(), describe_inputs(call));
    if (news.empty() && has_python(program)) news.emplace_back("the same values");
  }
  if (!call.mode.empty()) news.push_back("under " + call.mode);
  return news;
}

}  // namespace

std::string describe_inputs(const Call& call) {
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) notes.push_back(describe_input(call, i));
  return join(notes, "; ");
}

std::string render_function(const Program& program, std::string_view name,
                            const std::set<std::size_t>& eager_ops) {
  if (has_real_sizes(program)) return render_function(at_real_sizes(program), name, eager_ops);
  std::string definitions;
  const Call& call = program.calls.front();
  Expressions values;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    names.push_back(input_name(call, i));
    values[input_ref(i)] = {names.back()};
  }
  for (std::string& parameter : python_parameters(program)) names.push_back(std::move(parameter));
  std::string text = cat("def ", name, '(', join(names, ", "),
                         call.inputs.empty() ? "):" : "):  # ", describe_inputs(call), '\n');
  if (has_python(program)) return spell_with_python(program, text, values, eager_ops);

  std::map<Ref, int> use_count;
  for (const Ref ref : program.outputs) ++use_count[ref];
  for (const Op& op : program.ops) {
    for (const Ref ref : operands(op)) ++use_count[ref];
  }
  std::size_t temporaries = 0;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    const Ref ref = op_ref(i);
    if (program.ops[i].graph_break) text += "    torch._dynamo.graph_break()\n";
    const Expression value = eager_ops.contains(i)
                                 ? spell_eagerly(program.ops[i], i, values, definitions)
                                 : spell_op(program.ops[i], values);
    // Only a value that the very next step consumes can be chained without reordering anything.
    const std::vector<Ref> next =
        i + 1 < program.ops.size() ? operands(program.ops[i + 1]) : program.outputs;
    const bool breaks = i + 1 < program.ops.size() && program.ops[i + 1].graph_break;
    if (use_count[ref] == 1 && !breaks && !has_user_writes(program.ops[i]) &&
        std::count(next.begin(), next.end(), ref) == 1 && value.text.size() <= kLongestChain) {
      values[ref] = value;
    } else if (use_count[ref] == 0) {
      text += cat("    ", value.text, '\n');
    } else {
      values[ref] = {cat('t', temporaries++)};
      text += cat("    ", values[ref].text, " = ", value.text, '\n');
    }
  }
  if (program.outputs.empty()) return definitions + text;
  return cat(definitions, text, "    return ",
             join(program.outputs, ", ", ArgSpeller{values, true}), '\n');
}

std::string render_listing(const Program& program) {
  std::string text = render_function(program);
  if (const std::optional<Program> twin = twin_of(program)) text += render_function(*twin, "twin");
  for (std::size_t c = 0; c < program.calls.size(); ++c) {
    if (const std::vector<std::string> news = news_of_call(program, c); !news.empty())
      text += cat("# call ", c + 1, ": ", join(news, "; "), '\n');
  }
  for (const auto& [key, value] : program.compile.settings) {
    if (!key.starts_with("inductor"))
      text += cat("# torch._", key.substr(0, key.find('.')), ".config", key.substr(key.find('.')),
                  " = ", value, '\n');
  }
  if (program.compile == Compile{.real_sizes = program.compile.real_sizes}) return text;
  return cat(text, "# compiled with ", spell_compile_arguments(program),
             program.compile.disk_cache ? ", through a disk cache\n" : "\n");
}

std::string render_options(const Compile& compile) {
  std::vector<std::string> entries = settings_of(compile, "inductor");
  for (const std::string& name : compile.switches) {
    for (const auto& [key, value] : switch_named(name).settings)
      entries.push_back(cat(spell_key(key), ": ", value));
  }
  return cat('{', join(entries, ", "), '}');
}

std::string render_preludes(const Program& program) {
  std::string text;
  for (const Op& op : program.ops) {
    const std::string prelude =
        op.user ? cat("import ", op.user->module, '\n') : std::string(op_info(op).prelude);
    if (text.find(prelude) == std::string::npos) text += cat(prelude, "\n\n");
  }
  return text;
}

std::string render_module(const Program& program, const RunOptions& run_options) {
  std::string text = render_preludes(program) + render_definitions(program) +
                     render_function(program, "program", run_options.eager_ops);
  if (const std::optional<Program> twin = twin_of(program))
    text += "\n\n" + render_function(*twin, "twin");
  std::string compiled = spell_compiled(program, run_options);
  for (const std::string config : {"dynamo", "functorch"}) {
    if (const std::vector<std::string> entries = settings_of(program.compile, config);
        !entries.empty())
      compiled = cat("under_config(", compiled, ", \"", config, "\", {", join(entries, ", "), "})");
  }
  return cat(text, "\n\n", render_calls(program, watched_calls(program, run_options)),
             "\n\ndef compiled(function):\n    return ", compiled, '\n');
}

std::string python_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const auto byte = static_cast<std::uint8_t>(c);
    if (c == '"' || c == '\\') out += '\\';
    out += byte < 0x20 || byte == 0x7f ? "\\x" + to_hex({byte}) : std::string(1, c);
  }
  return out + '"';
}

std::string python_block_string(const std::string& text) {
  std::string out = "\"\"\"\\\n";
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' || text.compare(i, 2, "\"\"") == 0) out += '\\';
    out += text[i];
  }
  return out + (text.ends_with('\n') ? "" : "\n") + "\"\"\"";
}

std::string python_number(Real value, DType dtype) {
  std::string text = spell_number(value, dtype);
  return std::isfinite(value) ? text : cat("float(\"", text, "\")");
}

}  // namespace viewfuzz
