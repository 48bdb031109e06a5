#include "target/baseline.h"

#include "base/error.h"
#include "base/files.h"
#include "target/python_process.h"
#include "target/replies.h"

namespace viewfuzz {
namespace {

// `subject` is what a message is about.
nlohmann::json ask_about_change(const Environment& environment, const nlohmann::json& request,
                                const std::filesystem::path& scratch, const std::string& subject) {
  nlohmann::json answer;
  PythonProcess("changes.server", environment, scratch)
      .start(request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
             [&](const std::string& line) {
               answer = parse_message(line, [](const nlohmann::json& json) { return json; });
             });
  if (answer.contains("unusable"))
    throw UserError(cat(subject, ": ", answer.at("unusable").get<std::string>(), '.'));
  return answer;
}

std::string as_flag(const BaselineSource& source) {
  constexpr std::array flags{"--baseline ", "--baseline-rev ", "--baseline-patch "};
  return flags.at(static_cast<std::size_t>(source.kind)) + one_line(source.name);
}

}  // namespace

Baseline make_baseline(const BaselineSource& source, const Environment& tested,
                       const std::filesystem::path& scratch) {
  Baseline baseline{source, tested};
  Environment& environment = baseline.environment;
  environment.is_baseline = true;
  nlohmann::json request{{"question", "locate"}};
  if (source.kind == BaselineSource::Kind::python) {
    environment.python = environment.launcher = source.name;
  } else {
    environment.overlay = scratch / "old-sources";
    request = {{"question", "lay out"}, {"name", source.name}, {"overlay", environment.overlay}};
    request["kind"] = source.kind == BaselineSource::Kind::patch ? "patch" : "revision";
  }
  if (source.kind == BaselineSource::Kind::patch) {
    write_file(scratch / "change.patch", source.patch);
    request["name"] = (scratch / "change.patch").string();
  }
  const Environment& asked = source.kind == BaselineSource::Kind::python ? environment : tested;
  baseline.old_sources =
      ask_about_change(asked, request, scratch, as_flag(source)).at("sources").get<std::string>();
  return baseline;
}

Change mark_change(const Baseline& baseline, Environment& tested,
                   const std::filesystem::path& scratch) {
  const std::string overlay = scratch / "marked-sources";
  const nlohmann::json answer =
      ask_about_change(tested,
                       {{"question", "mark"},
                        {"sources", baseline.old_sources.string()},
                        {"is_whole", baseline.source.kind == BaselineSource::Kind::python},
                        {"most_lines_to_aim_at", kMostLinesToAimAt},
                        {"overlay", overlay}},
                       scratch, "the torch under test");
  tested.overlay = overlay;
  Change change{
      answer.at("files"), {}, answer.at("markers"), answer.at("nearby"), answer.at("words")};
  for (const nlohmann::json& line : answer.at("lines")) {
    change.lines.push_back({line.at("file"), line.at("line"), line.at("function"), line.at("text"),
                            line.at("at_import"), line.at("marker")});
  }
  return change;
}

std::string baseline_name(const Baseline& baseline) {
  const auto& [kind, name, patch] = baseline.source;
  std::string torch = "torch " + baseline.environment.torch;
  if (kind == BaselineSource::Kind::python) return torch;
  return one_line(kind == BaselineSource::Kind::revision
                      ? cat(torch, " at ", name)
                      : cat(torch, " without ", std::filesystem::path(name).filename().string()));
}

std::string check_comparable(const Baseline& baseline, const Environment& tested) {
  const Environment& old = baseline.environment;
  if (is_cuda(old) != is_cuda(tested)) {
    throw UserError(cat("the baseline runs on ", old.device, " and the torch under test on ",
                        tested.device, ". Give both a build for the GPU, or pass --device cpu."));
  }
  const auto identity = [](const Environment& one) {
    return std::tie(one.torch, one.sources, one.triton, one.python_version, one.settings);
  };
  if (identity(old) != identity(tested)) return "";
  return cat("the baseline is the very same torch as the one under test, so no regression is to ",
             "be expected: ", as_flag(baseline.source),
             baseline.source.kind == BaselineSource::Kind::python
                 ? " has the same version and the same Python sources."
                 : " changes no file of torch's package.");
}

}  // namespace viewfuzz
