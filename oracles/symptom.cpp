#include "oracles/symptom.h"

#include <algorithm>
#include <regex>

#include "base/text.h"
#include "oracles/oracles.h"

namespace viewfuzz {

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

std::string scrub_numbers(std::string_view message) {
  static const std::regex path(R"((/[\w.+-]+){2,})");
  static const std::regex number(R"(\b0x[0-9a-f]+|(-|\b)\d+(\.\d+)?(e[+-]?\d+)?\b)");
  static const std::regex generated_name(R"(\b(buf|tmp|arg|op)\d+)");
  static const std::regex numbers(R"(([(\[])(N,? ?)+([)\]]))");
  std::string text = std::regex_replace(one_line(message, 4 * kLongestMessage), path, "PATH");
  text = std::regex_replace(text, generated_name, "$1N");
  return std::regex_replace(std::regex_replace(text, number, "N"), numbers, "$1N$3");
}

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
  if (failure.uncompiled == Backend::uncompiled) symptom += " of the subclass";
  if (failure.error.type.empty()) return symptom;
  if (is_op_fault(failure.error)) return cat(symptom, " | ", op_fault_of(failure.error));
  return cat(symptom, " | ", failure.error.type, ": ", scrub(headline(failure.error)), " | ",
             raising_frame(failure.error));
}

std::optional<Failure> find_symptom(const Verdict& verdict, const std::string& symptom) {
  for (const Failure& failure : verdict.failures) {
    if (symptom_of(failure) == symptom) return failure;
  }
  return std::nullopt;
}

bool message_identifies_bug(const Failure& failure) {
  static const std::regex runs_an_op(
      R"(^(fake_tensor|fake_impls|functional_tensor|interpreter)\.py:|:__torch_dispatch__)");
  return failure.kind == Kind::compile_error && !failure.best_effort &&
         !std::regex_search(raising_frame(failure.error), runs_an_op);
}

TrialOutcome outcome_for(const std::string& symptom, const Verdict& verdict) {
  if (!is_judged(verdict)) return TrialOutcome::not_judged;
  const auto is_it = [&](const Failure& failure) {
    return gist_of(symptom_of(failure)) == gist_of(symptom);
  };
  if (std::any_of(verdict.failures.begin(), verdict.failures.end(), is_it))
    return TrialOutcome::fails;
  if (verdict.failures.empty()) return TrialOutcome::passes;
  const bool was_low = symptom.substr(0, symptom.find('|')).find(" low") != std::string::npos;
  return verdict.failures.front().severity == Severity::low && !was_low
             ? TrialOutcome::passes
             : TrialOutcome::fails_differently;
}

}  // namespace viewfuzz
