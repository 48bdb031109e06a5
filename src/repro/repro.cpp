#include "repro/repro.h"

#include <algorithm>
#include <cmath>
#include <regex>
#include <utility>

#include "base/redact.h"
#include "ir/phrases.h"
#include "ops/freezing.h"
#include "ops/target_support.h"
#include "oracles/oracles.h"
#include "oracles/symptom.h"
#include "python/render.h"
#include "repro/title.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostBounds = 256;
constexpr std::size_t kLineWidth = 92;

std::string spell_bound(const Bound& bound, DType part) {
  const Interval& range = bound.range;
  const bool exact = is_exact(bound, part);
  // Python compares doubles, so these must be the values in full, not their shortest spellings.
  const auto number = [&](Real value) {
    return python_number(value, is_float(part) ? DType::float64 : DType::int64);
  };
  if (exact && !range.nan) return number(range.lo);
  if (bound.mask != 0) return cat("\"0x", std::hex, bound.bits, "/0x", bound.mask, '"');
  if (!is_float(part) || (range.nan && range.lo == -kInfinity && range.hi == kInfinity)) return "";
  return cat('(', number(range.lo), ", ", number(range.hi), range.nan ? ", \"or nan\")" : ")");
}

std::string spell_allowed(const Failure& failure) {
  const std::vector<Bound>& bounds = failure.allowed.bounds;
  const std::size_t first = bounds.size() <= kMostBounds ? 0 : failure.first_wrong;
  std::vector<std::string> lines{""};
  for (std::size_t i = first; i < std::min(bounds.size(), first + kMostBounds); ++i) {
    const std::string rule = spell_bound(bounds[i], part_of(failure.allowed.dtype));
    if (rule.empty()) continue;
    const std::string entry = cat(number_at(failure.allowed, i), ": ", rule, ',');
    if (lines.back().size() + entry.size() > kLineWidth) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + entry;
  }
  return cat("    allowed = {\n", indent(join(lines, "\n"), "        "), "    }\n");
}

std::string spell_subject(TensorRef subject) {
  const char* list = subject.role == TensorRef::Role::input      ? "inputs"
                     : subject.role == TensorRef::Role::buffer   ? "buffers"
                     : subject.role == TensorRef::Role::gradient ? "gradients"
                                                                 : "outputs";
  return cat(list, '[', subject.index, ']');
}

// The body of `differences(function)`, which returns a line for each way in which it is wrong.
Snippet spell_check(const ReproSubject& subject, const Failure& failure, double timeout) {
  if (!subject.check.text.empty()) return subject.check;
  const std::string tensor = spell_subject(failure.subject);
  const Snippet results = snippet("    buffers, inputs, outputs, gradients = ", subject.run, '\n');
  const auto returning = [](const std::string& check, const auto&... arguments) {
    return snippet("    return ", runtime_part(check), '(', arguments..., ")\n");
  };
  const auto property = [&](const Snippet& expression, const std::string& expected) {
    return snippet(results, returning("wrong_property", python_string(expression.text), ", ",
                                      expression, ", ", expected));
  };
  switch (failure.kind) {
    case Kind::memory:
      if (failure.subject.role == TensorRef::Role::none)
        return returning("sanitized", "lambda: ", subject.run);
      return returning("stray_writes", "function, make_calls(DEVICE)");
    case Kind::value:
    case Kind::grad:
    case Kind::mutation: {
      const DType part = part_of(failure.allowed.dtype);
      const std::string name =
          failure.kind != Kind::mutation ? tensor : subject_name(subject.names, failure.subject);
      return snippet("    ", runtime_part("poison_allocations"), "()\n", results, "    assert ",
                     tensor, ".dtype == ", python_dtype(failure.allowed.dtype), '\n',
                     spell_allowed(failure),
                     returning("wrong_elements", python_string(name), ", ", tensor, ", ",
                               python_dtype(is_bool(part) ? DType::uint8 : part), ", allowed"));
    }
    case Kind::state:
      return returning("wrong_variable", "function, make_calls(DEVICE), ",
                       python_string(failure.variable.first), ", ",
                       python_string(failure.variable.second));
    case Kind::alias:
      return property(snippet(runtime_part("write_shows"), '(', tensor, ", ",
                              spell_subject(failure.other), ')'),
                      failure.shared ? "False" : "True");
    case Kind::dtype:
      return property({tensor + ".dtype"}, python_dtype(failure.eager.dtype));
    case Kind::shape:
      if (failure.subject.role == TensorRef::Role::none)
        return property({"len(outputs)"}, cat(subject.names.outputs.size()));
      return property({cat("tuple(", tensor, ".shape)")}, python_tuple(failure.eager.shape));
    case Kind::layout: {
      std::vector<std::string> strides;
      for (std::size_t dim = 0; dim < failure.eager.shape.size(); ++dim) {
        strides.push_back(failure.eager.shape[dim] > 1 ? cat(failure.eager.strides[dim]) : "None");
      }
      return property(snippet(runtime_part("used_strides"), '(', tensor, ')'),
                      python_tuple(strides));
    }
    case Kind::compile_error:
      return snippet(
          failure.uncompiled ? Snippet{}
                             : snippet("    ", subject.run_eager, "  # eager must not raise\n"),
          returning("raised", "lambda: ", subject.run, ", ", python_string(failure.error.type),
                    ", ", python_string(stable_words(failure.error))));
    case Kind::crash:
    case Kind::timeout:
      break;
  }
  return returning("died", "lambda: ", subject.run, ", BACKEND, DEVICE, seconds=",
                   failure.kind == Kind::timeout ? std::lround(std::ceil(timeout)) : 0);
}

// For "MODULE:FUNCTION".
Snippet spell_import(const std::string& spec) {
  const std::size_t colon = spec.find(':');
  return snippet("getattr(", standard_module("importlib"), ".import_module(",
                 python_string(spec.substr(0, colon)), "), ", python_string(spec.substr(colon + 1)),
                 ')');
}

Snippet spell_settings(const Environment& environment) {
  const std::string backend = environment.backend.name();
  return snippet(
      "DEVICE = ", python_string(environment.device), '\n', "BACKEND = ",
      is_custom(environment.backend) ? spell_import(backend) : snippet(python_string(backend)),
      '\n');
}

// "torchao-int4" is made by torchao_int4() of subclasses.py.
Snippet spell_quantize(std::string subclass) {
  std::ranges::replace(subclass, '-', '_');
  return snippet("\n\ndef quantize(tensor):\n    weight = ",
                 is_runtime_part(subclass) ? runtime_part(subclass) : spell_import(subclass),
                 "(tensor)\n    return ", runtime_part("dequantize"), "(weight) if \"--eager\" in ",
                 standard_module("sys"), ".argv else weight\n");
}

// render_module(), with the parts that it leaves to whoever runs it.
Snippet spell_module(const Program& program, const Backend& backend) {
  Snippet module{render_module(program, backend)};
  if (backend == Backend::aoti) {
    module.parts.insert("through_aoti");
  } else if (backend == Backend::audited) {
    module.parts.insert("audited");
  } else if (compiles(backend) && !frozen_inputs(program).empty()) {
    module.parts.insert("with_frozen_weights");
  } else if (compiles(backend) && program.compile.disk_cache) {
    module.parts.insert("through_disk_cache");
  }
  if (has_python(program)) module.parts.insert("describe_state");
  if (has_real_sizes(program)) module.parts.insert("whole_numbers");
  for (const auto& [key, value] : program.compile.settings) {
    if (!key.starts_with("inductor")) module.parts.insert("under_config");
  }
  for (const Op& op : program.ops) {
    if (op.schema == "subclass::dequantize") module.parts.insert("dequantize");
  }
  return module;
}

}  // namespace

std::string stable_words(const Raised& error) {
  static const std::regex varying(R"((/[\w.+-]+){2,}|-?\w*\d\w*|\.\.\.$)");
  const std::string line = headline(error);
  std::string best;
  for (std::sregex_token_iterator piece(line.begin(), line.end(), varying, -1), end; piece != end;
       ++piece) {
    // A headline has its control characters replaced, so a piece may not be in the message.
    if (piece->str().size() > best.size() && error.message.find(*piece) != std::string::npos &&
        publishable(*piece) == *piece)
      best = *piece;
  }
  return best;
}

Snippet spell_search_path(const Environment& environment) {
  if (environment.backend_path.empty()) return {};
  return snippet('\n', standard_module("sys"), ".path.append(",
                 python_string(environment.backend_path), ")\n");
}

Snippet spell_variables(const Environment& environment) {
  Snippet code;
  for (const auto& [name, value] : environment.settings) {
    code.append(value.starts_with('(')
                    ? snippet("# ", one_line(name), " was set too.\n")
                    : snippet(standard_module("os"), ".environ[", python_string(name),
                              "] = ", python_string(value), '\n'));
  }
  return code;
}

std::string render_repro(Program program, const Failure& failure, const Environment& environment,
                         double timeout) {
  // A compile error keeps all calls, since a dry run does not tell which of them raised.
  if (failure.kind != Kind::compile_error) program.calls.resize(failure.call + 1);
  program = as_compiled(std::move(program), environment, environment.backend);
  return render_repro(
      {.module = spell_module(program, failure.uncompiled.value_or(environment.backend)),
       .title = title_of(program, failure),
       .run = snippet(runtime_part("run"), "(function, make_calls(DEVICE))"),
       .run_eager = snippet(runtime_part("run"), "(program, make_calls(DEVICE))"),
       .names = tensor_names(program.calls.back(), program.outputs.size()),
       .quantized = any_input(program, &Input::quantized),
       .setup = snippet(runtime_part("pin_settings"), "()"),
       .may_race = has_real_sizes(program) && !failure.allowed.bounds.empty()},
      failure, environment, timeout);
}

std::string render_repro(const ReproSubject& subject, const Failure& failure,
                         const Environment& environment, double timeout) {
  const Snippet body = snippet(
      '\n', standard_module("sys"), ".excepthook = lambda *error: (sys.__excepthook__(*error), ",
      standard_module("os"), "._exit(2))\n", spell_variables(environment), "\nimport torch\n",
      spell_search_path(environment), "\n\n", subject.module, "\n\n", spell_settings(environment),
      subject.quantized ? spell_quantize(environment.subclass) : Snippet{},
      "\n\ndef differences(function):\n", spell_check(subject, failure, timeout));
  const Snippet ending = snippet(
      "\n\nif __name__ == \"__main__\":\n",
      environment.conda ? snippet("    ", runtime_part("adapt_to_conda"), "()\n") : Snippet{},
      "    ", subject.setup, "\n    ", runtime_part("main"), "(program, compiled, ",
      subject.may_race ? snippet(runtime_part("in_any_run"), "(differences)")
                       : Snippet{"differences"},
      ")\n");
  const Dependencies dependencies = dependencies_of(snippet(body, ending));
  // The title stays out of the first two lines, where it could pass for an encoding declaration.
  return publishable(cat(
      !failure.uncompiled                      ? "# A torch.compile bug"
      : failure.uncompiled == Backend::audited ? "# A bug in an op"
                                               : "# A bug in a subclass",
      ", found by viewfuzz. This script exits 1 while the bug is there, 0 once it is\n"
      "# fixed, and 2 for anything else. With --eager it puts eager through the same check.\n#\n# ",
      one_line(subject.title), "\n# ", one_line(failure.detail), "\n# ",
      one_line(cat("torch ", environment.torch, " on ", environment.device, " (",
                   environment.device_name, ')')),
      '\n', dependencies.imports, body.text, dependencies.definitions, ending.text));
}

}  // namespace viewfuzz
