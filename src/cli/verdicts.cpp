#include "cli/verdicts.h"

#include <algorithm>

#include "script/look_inside.h"

namespace viewfuzz {
namespace {

// To a script, a refusal is one more reason why nothing could be concluded.
std::string_view verdict_name(const Verdict& verdict) {
  return name_of(verdict.outcome == Outcome::refused ? Outcome::inconclusive : verdict.outcome);
}

}  // namespace

Json verdict_json(const JudgedScript& judged) {
  const Verdict& verdict = judged.verdict;
  Json json{{"verdict", verdict_name(verdict)},
            {"kinds", Json::array()},
            {"severity", nullptr},
            {"details", Json::array()}};
  for (const Failure& failure : verdict.failures) {
    Json& kinds = json["kinds"];
    if (std::find(kinds.begin(), kinds.end(), Json(name_of(failure.kind))) == kinds.end())
      kinds.push_back(name_of(failure.kind));
    json["details"].push_back(failure.detail);
  }
  if (!verdict.failures.empty()) json["severity"] = name_of(verdict.failures.front().severity);
  json[verdict.reason.empty() ? "checked_fraction" : "reason"] =
      verdict.reason.empty() ? Json(verdict.outputs.fraction()) : Json(verdict.reason);
  json["notes"] = judged.notes;
  json["calls"] = judged.calls_made;
  json["calls_judged"] = judged.calls_judged;
  json["where"] = nullptr;
  if (const std::optional<SourcePlace>& place = judged.where; place && !verdict.failures.empty()) {
    json["where"] = {{"module", or_null(place->module)},
                     {"file", place->file},
                     {"line", place->line},
                     {"op", or_null(place->op)}};
  }
  return json;
}

std::string verdict_text(const JudgedScript& judged) {
  const Verdict& verdict = judged.verdict;
  std::string text(verdict_name(verdict));
  const std::string calls = judged.calls_made > 1 ? cat(judged.calls_made, " calls, ") : "";
  if (!verdict.reason.empty()) text += ": " + verdict.reason;
  if (verdict.outcome == Outcome::agree && verdict.outputs.total == 0)
    text += cat(" (", calls, "it returns no elements, so only its effects are checked)");
  const std::int64_t checked = verdict.outputs.checked;
  const std::int64_t total = verdict.outputs.total;
  const std::int64_t bounded = verdict.outputs.bounded;
  const bool is_measured = std::ranges::any_of(judged.calls, &JudgedCall::measured);
  if (verdict.outcome == Outcome::agree && total > 0 && is_measured && bounded == total) {
    text += cat(" (", calls, "all ", total,
                " output elements are eager's, or within rounding of them)");
  } else if (verdict.outcome == Outcome::agree && total > 0) {
    text +=
        cat(" (", calls, checked, " of ", total, " output elements checked",
            bounded > checked ? cat(", and ", bounded - checked, " within wider bounds)") : ")");
  }
  for (const Failure& failure : verdict.failures) {
    text +=
        cat("\n    ", name_of(failure.severity), "  ", name_of(failure.kind), "  ", failure.detail);
  }
  if (const std::optional<SourcePlace>& place = judged.where; place && !place->op.empty()) {
    text += cat("\n    where: ", place->is_gradient ? "the backward pass of " : "",
                op_in_module(*place),
                place->file.empty() ? "" : cat(", at ", one_line(place->file), ':', place->line),
                place->code.empty() ? "" : "\n        ", one_line(place->code));
  }
  for (const std::string& note : judged.notes) text += "\n    note: " + note;
  return text + '\n';
}

Json comparison_json(const std::optional<FileComparison>& comparison) {
  return {{"baseline", comparison ? Json(name_of(comparison->baseline)) : Json()},
          {"regression", comparison && !comparison->regressions.empty()}};
}

std::string comparison_text(const JudgedScript& judged, const FileComparison& comparison,
                            const std::string& baseline) {
  if (!comparison.regressions.empty()) {
    return cat("    a regression from ", baseline,
               comparison.baseline == TrialOutcome::passes ? "" : ", where it is less severe", ": ",
               comparison.regressions.front().detail, '\n');
  }
  if (comparison.baseline == TrialOutcome::not_judged)
    return cat("    it cannot be judged on ", baseline, '\n');
  if (comparison.baseline == TrialOutcome::passes) return cat("    it agrees on ", baseline, '\n');
  if (judged.verdict.outcome == Outcome::diverge)
    return cat("    no regression: it fails on ", baseline, " too\n");
  return cat(judged.verdict.outcome == Outcome::agree ? "    fixed: " : "    ", "it fails on ",
             baseline, '\n');
}

}  // namespace viewfuzz
