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
  for (auto frame = error.frames.rbegin(); frame != error.frames.rend(); ++frame) {
    if (std::regex_search(*frame, plumbing)) continue;
    return std::regex_search(*frame, generated) ? "generated code"
                                                : frame->substr(frame->rfind('/') + 1);
  }
  return "";
}

bool is_plain(const Op& op) {
  const bool adds = op.schema == "aten::add.Tensor" || op.schema == "aten::add_.Tensor";
  return role_of(op) == "view" || (adds && op.args[1] == Arg{1});
}

std::string spell_ops(const Program& program) {
  std::vector<std::string> names;
  for (const Op& op : program.ops) {
    names.push_back(cat(base_name(op.schema), role_of(op) == "bitcast" ? "(dtype)" : "()"));
  }
  if (names.size() > kMostOpsInTitle) {
    names.erase(names.begin(), names.end() - kMostOpsInTitle + 1);
    names.insert(names.begin(), "...");
  }
  return join(names, ", ");
}

std::string spell_effect(const Failure& failure) {
  const bool best_effort = failure.severity == Severity::low;
  const std::string_view partner =
      failure.other.role == Subject::Role::input ? "an input" : "another output";
  switch (failure.kind) {
    case Kind::value:
      return best_effort ? "differs after a signed zero or an overflow" : "wrong values";
    case Kind::mutation:
      return best_effort ? "an input differs after a signed zero or an overflow"
                         : "an input is left with wrong data";
    case Kind::alias:
      return cat(failure.severity == Severity::high ? "a fresh output aliases "
                                                    : "an output no longer aliases ",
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
  const std::string message = scrub(headline(failure.error));
  return one_line(cat(failure.error.type,
                      message.empty() ? " in " + raising_frame(failure.error) : ": " + message),
                  70);
}

}  // namespace

std::string scrub(std::string_view message) {
  static const std::vector<std::pair<std::regex, const char*>> rules{
      {std::regex(R"((/[\w.+-]+){2,})"), "PATH"},
      {std::regex(
           R"((torch\.|tl\.|at::|c10::)?\b(u?int\d+(_t)?|[bB]?[fF]loat\d*|[fb][pf]\d+|[cC]omplex(\d+|Float|Double)|[bB]ool|[dD]ouble|Half|Long|Int|Short|Char|Byte)\b)"),
       "T"},
      {std::regex(R"(\b0x[0-9a-f]+|-?\d+(\.\d+)?(e[+-]?\d+)?)"), "N"},
      {std::regex(R"(([(\[])(N,? ?)*([)\]]))"), "$1N$3"},
  };
  std::string text = one_line(message, 4 * kLongestMessage);
  for (const auto& [pattern, replacement] : rules)
    text = std::regex_replace(text, pattern, replacement);
  return one_line(text, kLongestMessage);
}

std::string symptom_of(const Failure& failure) {
  const Kind kind = failure.kind == Kind::mutation ? Kind::value : failure.kind;
  std::string symptom = cat(name_of(kind), ' ', name_of(failure.severity));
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

std::set<std::string> traits_of(const Program& program) {
  std::set<std::string> traits;
  for (const Op& op : program.ops) {
    if (writes(op)) traits.insert("write");
    if (!is_plain(op)) traits.emplace(role_of(op));
  }
  const Call& call = program.calls.front();
  if (call.buffers.size() < call.inputs.size()) traits.insert("shared inputs");
  return traits;
}

std::string signature_of(const Program& program, const Failure& failure, std::string_view stage) {
  if (symptom_is_signature(failure)) return symptom_of(failure);
  return cat(symptom_of(failure), " | ", stage, " | ", join(traits_of(program), ", "));
}

std::string title_of(const Program& program, const Failure& failure) {
  return cat(spell_ops(program), ": ", spell_effect(failure));
}

}  // namespace viewfuzz
