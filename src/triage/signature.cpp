#include "triage/signature.h"

#include <algorithm>
#include <regex>

#include "ir/op_table.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kLongestMessage = 90;
constexpr std::size_t kMostOpsInTitle = 4;

// The innermost frame, unless it only dispatches or checks on behalf of another.
std::string raising_frame(const Raised& error) {
  static const std::regex plumbing(
      R"(torch/(_ops|__init__|_tensor|utils/\w+)\.py:|sympy/|/lib/python[\d.]+/\w+\.py:)");
  static const std::regex generated(R"(/\w{40,}\.py:|^<)");
  // The same check may fail in either pass, for quite different reasons.
  const auto is_autograds = [](const std::string& frame) {
    return frame.ends_with("autograd/__init__.py:grad");
  };
  const char* pass =
      std::any_of(error.frames.begin(), error.frames.end(), is_autograds) ? ", going backward" : "";
  for (auto frame = error.frames.rbegin(); frame != error.frames.rend(); ++frame) {
    if (std::regex_search(*frame, plumbing)) continue;
    return (std::regex_search(*frame, generated) ? "generated code"
                                                 : frame->substr(frame->rfind('/') + 1)) +
           pass;
  }
  return "";
}

void erase_all(Traits& traits, std::initializer_list<const char*> unwanted) {
  for (const char* trait : unwanted) traits.erase(trait);
}

std::string scrub_numbers(std::string_view message) {
  static const std::regex path(R"((/[\w.+-]+){2,})");
  static const std::regex number(R"(\b0x[0-9a-f]+|(-|\b)\d+(\.\d+)?(e[+-]?\d+)?\b)");
  static const std::regex generated_name(R"(\b(buf|tmp|arg|op)\d+)");
  static const std::regex numbers(R"(([(\[])(N,? ?)+([)\]]))");
  std::string text = std::regex_replace(one_line(message, 4 * kLongestMessage), path, "PATH");
  text = std::regex_replace(text, generated_name, "$1N");
  return std::regex_replace(std::regex_replace(text, number, "N"), numbers, "$1N$3");
}

Traits roles_in(const Program& program) {
  Traits roles;
  for (const Op& op : program.ops) {
    if (writes(op)) roles.insert("write");
    if (!is_plain(op)) roles.emplace(role_of(op));
  }
  return roles;
}

bool has_complex_input(const Program& program) {
  const std::vector<Input>& inputs = program.calls.front().inputs;
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const Input& input) { return is_complex(input.layout.dtype); });
}

bool writes_to_shared_inputs(const Program& program) {
  const Call& call = program.calls.front();
  return call.buffers.size() < call.inputs.size() &&
         std::any_of(program.ops.begin(), program.ops.end(), writes);
}

std::string spell_ops(const Program& program) {
  std::vector<std::string> names;
  for (const Op& op : program.ops) {
    std::string_view name = base_name(op.schema);
    if (op_info(op).is_statement) name.remove_suffix(1);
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
      failure.other.role == Subject::Role::input ? "an input" : "another output";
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
  const std::string message = scrub_numbers(headline(failure.error));
  const std::string frame = raising_frame(failure.error);
  if (message.empty()) return failure.error.type + (frame.empty() ? "" : " in " + frame);
  return one_line(cat(failure.error.type, ": ", message), kLongestMessage);
}

}  // namespace

std::string scrub(std::string_view message) {
  static const std::regex dtype(
      R"((torch\.|tl\.|at::|c10::)?\b([uU]?[iI]nt\d+(_t)?|[fF]loat8_\w+|[bB]?[fF]loat\d*|[fb][pf]\d+|)"
      R"([cC]omplex(\d+|Float|Double)|[bB]ool|[dD]ouble|Half|Long|Int|Short|Char|Byte)\b|fp8e\w+)");
  static const std::regex counter(R"(\d+)");
  static const std::regex sizes(R"(([(\[])N([)\]]))");
  // An assertion that dumps its variables, as in "n=copy_, inputs={a, b}".
  static const std::regex dump(R"(([\w\]])=[\w{].*)");
  // A symbolic size is a number too, or a bug would seem to need the dynamic shapes it was met
  // with.
  static const std::regex symbolic(R"(\b(\d+\*)?s\d+(\*s\d+)*\b)");
  const std::string fixed =
      std::regex_replace(one_line(message, 4 * kLongestMessage), symbolic, "1");
  const std::string text =
      std::regex_replace(std::regex_replace(scrub_numbers(fixed), dump, "$1="), dtype, "T");
  return one_line(std::regex_replace(std::regex_replace(text, counter, "N"), sizes, "$1$2"),
                  kLongestMessage);
}

std::string symptom_of(const Failure& failure) {
  const bool wrong_result = failure.kind == Kind::value || failure.kind == Kind::mutation ||
                            failure.kind == Kind::dtype || failure.kind == Kind::shape;
  std::string symptom = cat(wrong_result ? "result" : name_of(failure.kind), ' ',
                            name_of(failure.best_effort.value_or(failure.severity)));
  if (failure.uncompiled) symptom += " of the subclass";
  if (failure.error.type.empty()) return symptom;
  return cat(symptom, " | ", failure.error.type, ": ", scrub(headline(failure.error)), " | ",
             raising_frame(failure.error));
}

std::optional<Failure> find_symptom(const Verdict& verdict, const std::string& symptom) {
  for (const Failure& failure : verdict.failures) {
    if (symptom_of(failure) == symptom) return failure;
  }
  return std::nullopt;
}

bool is_telling(const Failure& failure) {
  static const std::regex runs_an_op(
      R"(^(fake_tensor|fake_impls|functional_tensor|interpreter)\.py:|:__torch_dispatch__)");
  return failure.kind == Kind::compile_error && !failure.best_effort &&
         !std::regex_search(raising_frame(failure.error), runs_an_op);
}

std::string outcome_for(const std::string& symptom, const Verdict& verdict) {
  if (!is_judged(verdict)) return "not judged";
  // Releases word an error differently, and raise it elsewhere.
  const auto gist = [](const std::string& text) { return text.substr(0, text.find(':')); };
  const auto is_it = [&](const Failure& failure) {
    return gist(symptom_of(failure)) == gist(symptom);
  };
  if (std::any_of(verdict.failures.begin(), verdict.failures.end(), is_it)) return "fails";
  return verdict.failures.empty() || verdict.failures.front().severity == Severity::low
             ? "passes"
             : "fails differently";
}

Traits ways_of(const Program& program) {
  Traits ways = program.compile.switches;
  for (const auto& setting : program.compile.settings) ways.insert(setting.first);
  if (program.compile.shapes != Shapes::fixed) ways.insert("dynamic");
  if (program.compile.disk_cache) ways.insert("disk cache");
  if (has_graph_break(program)) ways.insert("graph break");
  if (any_input(program, &Input::requires_grad)) ways.insert("backward");
  if (any_input(program, &Input::conj) || any_input(program, &Input::neg))
    ways.insert("lazy input");
  const auto is_odd = [&](const Call& call) { return call.inputs != program.calls.front().inputs; };
  if (!ways.contains("dynamic") && std::any_of(program.calls.begin(), program.calls.end(), is_odd))
    ways.insert("changing inputs");
  return ways;
}

bool is_plain(const Op& op) {
  const bool adds_something =
      role_of(op) == "add" && !op.pass_through && op.args[1] != Arg{0} && op.args[1] != Arg{0.0};
  return role_of(op) == "view" || adds_something;
}

Traits features_of(const Program& program) {
  Traits features = ways_of(program);
  features.merge(roles_in(program));
  for (const Op& op : program.ops) features.emplace(role_of(op));
  if (has_complex_input(program)) features.insert("complex");
  if (features.contains("copy_")) features.insert("copy");
  if (writes_to_shared_inputs(program)) features.insert("shared inputs");
  return features;
}

Traits traits_of(const Program& program, const Failure& failure) {
  Traits traits = ways_of(program);
  // A guard or a cache that misses a change does so whatever the ops are, and so does a lost bit.
  for (const char* cause : {"changing inputs", "lazy input"}) {
    if (!traits.contains(cause) || !failure.error.type.empty()) continue;
    return traits.contains("disk cache") ? Traits{cause, "disk cache"} : Traits{cause};
  }
  traits.merge(roles_in(program));
  if (has_complex_input(program) && !traits.contains("bitcast")) traits.insert("complex");
  if (traits.contains("write")) erase_all(traits, {"copy_"});

  if (failure.kind == Kind::alias || failure.kind == Kind::layout) {
    // These are about how a result is materialized. Which view or write led there is chance.
    erase_all(traits, {"write", "expand", "diagonal", "unfold", "split"});
    const auto copies = [](const Op& op) { return base_name(op.schema) == "copy_"; };
    if (std::any_of(program.ops.begin(), program.ops.end(), copies)) traits.insert("copy");
    if (failure.kind == Kind::alias && !failure.shared) traits.erase("copy");
    // When views of one temporary come apart, it is also chance which op made the temporary.
    if (failure.kind == Kind::alias && !failure.shared &&
        failure.other.role == Subject::Role::output) {
      Traits telling = ways_of(program);
      telling.insert({"bitcast", "complex", "dropout"});
      std::erase_if(traits, [&](const std::string& trait) { return !telling.contains(trait); });
    }
  } else if (writes_to_shared_inputs(program)) {
    // A write to inputs that share a storage takes a path of its own through the compiler.
    return {"shared inputs"};
  }
  return traits;
}

std::string signature_of(const Program& program, const Failure& failure, std::string_view stage) {
  std::string what = symptom_of(failure);
  // One fault makes one function raise all sorts of errors, depending on the shapes at hand.
  if (failure.kind == Kind::compile_error) what = "raises in " + raising_frame(failure.error);
  if (failure.kind == Kind::dtype || failure.kind == Kind::shape) what = name_of(failure.kind);
  if (failure.kind == Kind::alias)
    what += failure.other.role == Subject::Role::input ? " with an input" : " of outputs";
  if (failure.best_effort) return cat(what, " | ", stage, " | as_strided, best effort");
  Traits traits = traits_of(program, failure);
  // In a user's backend, no op is above suspicion.
  for (const Op& op : stage == "backend" ? program.ops : std::vector<Op>{})
    traits.emplace(role_of(op));
  return cat(what, " | ", stage, " | ", join(traits, ", "));
}

std::optional<Pattern> pattern_of(const std::string& signature) {
  static const std::regex parts(R"((.*) \| (\w+) \| ([^|]*))");
  std::smatch match;
  if (signature.starts_with(name_of(Kind::compile_error)) ||
      !std::regex_match(signature, match, parts))
    return std::nullopt;
  Pattern pattern{match[1], match[2]};
  for (const std::string& trait :
       split_lines(std::regex_replace(match.str(3), std::regex(", "), "\n"))) {
    if (trait != "best effort") pattern.traits.insert(trait);
  }
  return pattern;
}

bool could_be(const Pattern& pattern, const std::string& symptom, const Traits& features) {
  constexpr std::string_view raises = "raises in ";
  const std::string& what = pattern.what;
  const bool same_symptom = what.starts_with(raises)
                                ? symptom.starts_with(name_of(Kind::compile_error)) &&
                                      symptom.ends_with(" | " + what.substr(raises.size()))
                            : what == "dtype" || what == "shape" ? symptom == "result high"
                                                                 : what.starts_with(symptom);
  return same_symptom && std::includes(features.begin(), features.end(), pattern.traits.begin(),
                                       pattern.traits.end());
}

std::string title_of(const Program& program, const Failure& failure) {
  const Traits ways = ways_of(program);
  return cat(spell_ops(program), ways.empty() ? "" : cat(" [", join(ways, ", "), ']'), ": ",
             spell_effect(failure), failure.best_effort ? " (best effort)" : "");
}

}  // namespace viewfuzz
