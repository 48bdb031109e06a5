#include "repro/repro.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <regex>
#include <utility>

#include "base/redact.h"
#include "ops/target_support.h"
#include "oracles/oracles.h"
#include "oracles/symptom.h"
#include "python/render.h"
#include "repro/title.h"
#include "target/python_process.h"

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

std::string spell_allowed(const Failure& failure, const std::vector<std::int64_t>& places) {
  const std::size_t parts = parts_in(failure.allowed.dtype);
  const std::vector<Bound>& bounds = failure.allowed.bounds;
  const std::size_t first = bounds.size() <= kMostBounds ? 0 : failure.first_wrong;
  std::vector<std::string> lines{""};
  for (std::size_t i = first; i < std::min(bounds.size(), first + kMostBounds); ++i) {
    const std::string rule = spell_bound(bounds[i], part_of(failure.allowed.dtype));
    if (rule.empty()) continue;
    const std::string entry =
        cat(places.empty() ? i : places.at(i / parts) * parts + i % parts, ": ", rule, ',');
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

// The longest stretch of the error's headline that has no number, path or address in it.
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

std::string spell_check(const ReproSubject& subjects, const Failure& failure, double timeout) {
  if (!subjects.check.empty()) return subjects.check;
  const std::string tensor = spell_subject(failure.subject);
  const std::string results = cat("    buffers, inputs, outputs, gradients = ", subjects.run, '\n');
  const auto property = [&](const std::string& expression, const std::string& expected) {
    return cat(results, "    return wrong_property(", python_string(expression), ", ", expression,
               ", ", expected, ")\n");
  };
  switch (failure.kind) {
    case Kind::memory:
      if (failure.subject.role == TensorRef::Role::none)
        return cat("    return sanitized(lambda: ", subjects.run, ")\n");
      return "    return stray_writes(function, make_calls(DEVICE))\n";
    case Kind::value:
    case Kind::grad:
    case Kind::mutation: {
      const DType part = part_of(failure.allowed.dtype);
      const std::string name =
          failure.kind != Kind::mutation ? tensor : subject_name(subjects.names, failure.subject);
      return cat("    poison_allocations()\n", results, "    assert ", tensor,
                 ".dtype == ", python_dtype(failure.allowed.dtype), '\n',
                 spell_allowed(failure, subjects.places), "    return wrong_elements(",
                 python_string(name), ", ", tensor, ", ",
                 python_dtype(is_bool(part) ? DType::uint8 : part), ", allowed)\n");
    }
    case Kind::alias:
      return property(cat("write_shows(", tensor, ", ", spell_subject(failure.other), ')'),
                      failure.shared ? "False" : "True");
    case Kind::dtype:
      return property(tensor + ".dtype", python_dtype(failure.eager.dtype));
    case Kind::shape:
      if (failure.subject.role == TensorRef::Role::none)
        return property("len(outputs)", cat(subjects.names.outputs.size()));
      return property(cat("tuple(", tensor, ".shape)"), python_tuple(failure.eager.shape));
    case Kind::layout: {
      std::vector<std::string> strides;
      for (std::size_t dim = 0; dim < failure.eager.shape.size(); ++dim) {
        strides.push_back(failure.eager.shape[dim] > 1 ? cat(failure.eager.strides[dim]) : "None");
      }
      return property(cat("used_strides(", tensor, ')'), python_tuple(strides));
    }
    case Kind::compile_error:
      return cat(
          failure.uncompiled ? "" : cat("    ", subjects.run_eager, "  # eager must not raise\n"),
          "    return raised(lambda: ", subjects.run, ", ", python_string(failure.error.type), ", ",
          python_string(stable_words(failure.error)), ")\n");
    case Kind::crash:
    case Kind::timeout:
      break;
  }
  return cat("    return died(lambda: ", subjects.run, ", BACKEND, DEVICE, seconds=",
             failure.kind == Kind::timeout ? std::lround(std::ceil(timeout)) : 0, ")\n");
}

// Whether a name is called or handed on, and is not just part of another or an attribute.
bool uses_name(const std::string& text, const std::string& word) {
  const auto is_in_word = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    const bool is_used =
        end < text.size() && std::string_view("(),.").find(text[end]) != std::string_view::npos;
    if (is_used && !is_in_word(at - 1) && (at == 0 || text[at - 1] != '.')) return true;
  }
  return false;
}

// The functions and classes that `code` uses, directly or not, from the sources that scripts copy
// from.
std::string helpers_for(std::string code) {
  static const std::regex start(R"(\n\n\n(?:@.*\n)?(?:def|class) (\w+))");
  struct Helper {
    std::string name;
    std::string text;
    bool is_used = false;
  };
  std::vector<Helper> helpers;
  for (const char* file : {"memory.py", "repro/checks.py", "compiling.py", "scripts/chance.py",
                           "scripts/hook.py", "scripts/reach.py", "scripts/results.py",
                           "scripts/state.py", "subclasses.py", "support.py"}) {
    const std::string source = runtime_sources().at(file);
    for (std::sregex_iterator found(source.begin(), source.end(), start), end; found != end;) {
      const std::string name = found->str(1);
      const std::size_t at = found->position();
      helpers.push_back(
          {name, source.substr(at, (++found == end ? source.size() - 1 : found->position()) - at)});
    }
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (Helper& helper : helpers) {
      if (helper.is_used || !uses_name(code, helper.name)) continue;
      has_grown = helper.is_used = true;
      code += helper.text;
    }
  }
  return join(helpers, "", [](const Helper& helper) { return helper.is_used ? helper.text : ""; });
}

std::string imports_for(const std::string& code) {
  // An annotation may name a class that is defined later.
  std::string imports =
      code.find("\nclass ") == std::string::npos ? "" : "from __future__ import annotations\n\n";
  for (const std::string module :
       {"collections", "contextlib", "ctypes", "functools", "glob", "importlib", "inspect",
        "linecache", "math", "os", "random", "signal", "subprocess", "sys", "tempfile", "threading",
        "traceback", "types"}) {
    if (code.find(module + '.') != std::string::npos) imports += cat("import ", module, '\n');
  }
  return imports + "from typing import Any, Callable, Iterable\n";
}

// Torch reads some of them as it is imported. One whose value was not stored is only named.
std::string spell_variables(const Environment& environment) {
  return join(environment.settings, "", [](const auto& setting) {
    return setting.second.starts_with('(') ? cat("# ", one_line(setting.first), " was set too.\n")
                                           : cat("os.environ[", python_string(setting.first),
                                                 "] = ", python_string(setting.second), '\n');
  });
}

std::string spell_import(const std::string& spec) {
  const std::size_t colon = spec.find(':');
  return cat("getattr(importlib.import_module(", python_string(spec.substr(0, colon)), "), ",
             python_string(spec.substr(colon + 1)), ')');
}

std::string spell_settings(const Environment& environment, bool quantized) {
  std::string text = cat("DEVICE = ", python_string(environment.device), '\n');
  if (!environment.backend_path.empty())
    text += cat("sys.path.append(", python_string(environment.backend_path), ")\n");
  text += cat("BACKEND = ",
              is_custom(environment.backend) ? spell_import(environment.backend.name())
                                             : python_string(environment.backend.name()),
              '\n');
  if (!quantized) return text;
  std::string maker = environment.subclass;
  std::replace(maker.begin(), maker.end(), '-', '_');
  return cat(text, "\n\ndef quantize(tensor):\n    weight = ",
             maker.find(':') == std::string::npos ? maker : spell_import(maker),
             "(tensor)\n    return dequantize(weight) if \"--eager\" in sys.argv else weight\n");
}

}  // namespace

std::string render_repro(Program program, const Failure& failure, const Environment& environment,
                         double timeout) {
  // A dry run does not tell which call raised.
  if (failure.kind != Kind::compile_error) program.calls.resize(failure.call + 1);
  program = as_compiled(std::move(program), environment, environment.backend);
  return render_repro(
      {render_module(program, failure.uncompiled ? Backend::uncompiled : environment.backend),
       title_of(program, failure), "run(function, make_calls(DEVICE))",
       "run(program, make_calls(DEVICE))",
       tensor_names(program.calls.back(), program.outputs.size()),
       any_input(program, &Input::quantized)},
      failure, environment, timeout);
}

std::string render_repro(const ReproSubject& subjects, const Failure& failure,
                         const Environment& environment, double timeout) {
  const std::string preamble =
      cat("\nsys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(2))\n",
          spell_variables(environment), "\nimport torch\n");
  const std::string body =
      cat("\n\n", subjects.module, "\n\n", spell_settings(environment, subjects.quantized),
          "\n\ndef differences(function):\n", spell_check(subjects, failure, timeout));
  const std::string ending =
      cat("\n\n\nif __name__ == \"__main__\":\n", environment.conda ? "    adapt_to_conda()\n" : "",
          "    ", subjects.setup, "\n    main(program, compiled, differences)\n");
  const std::string helpers = helpers_for(body + ending);
  // A comment in the first two lines could pass for a declaration of the file's encoding.
  return publishable(cat(
      failure.uncompiled ? "# A bug in a subclass" : "# A torch.compile bug",
      ", found by viewfuzz. This script exits 1 while the bug is there, 0 once it is\n"
      "# fixed, and 2 for anything else. With --eager it puts eager through the same check.\n#\n# ",
      one_line(subjects.title), "\n# ", one_line(failure.detail), "\n# ",
      one_line(cat("torch ", environment.torch, " on ", environment.device, " (",
                   environment.device_name, ')')),
      '\n', imports_for(preamble + body + helpers), preamble, body, helpers.substr(1), ending));
}

}  // namespace viewfuzz
