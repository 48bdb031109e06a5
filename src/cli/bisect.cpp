#include <algorithm>
#include <iostream>

#include "base/error.h"
#include "campaign/reproduction.h"
#include "cli/file_judge.h"
#include "cli/verdicts.h"
#include "oracles/symptom.h"
#include "reports/text.h"
#include "store/reading.h"

namespace viewfuzz {
namespace {

struct Release {
  Environment environment;
  JudgedScript judged;
  TrialOutcome outcome = TrialOutcome::not_judged;
};

Release try_release(const Arguments& arguments, const InputFile& source, Environment wanted,
                    const std::string& python) {
  wanted.python = wanted.launcher = python;
  Release release{wanted};
  try {
    FileJudge file_judge(arguments, wanted, 1);
    release.environment = file_judge.environment(0, source);
    if (const std::optional<Finding>& finding = source.finding) {
      const std::int64_t passes = std::min(passes_needed(finding->reproduction), kMostPasses);
      release.judged.verdict =
          rerun_while_it_passes(file_judge.proven(0), source.program, finding->symptom, passes)
              .verdict;
    } else {
      release.judged = file_judge.judge(0, source);
    }
  } catch (const UserError& error) {
    release.judged.verdict = {Outcome::inconclusive, {}, error.what()};
  }
  // A file has no symptom to hold on to, so any divergence is its bug.
  const Verdict& verdict = release.judged.verdict;
  release.outcome = outcome_for(source.finding             ? source.finding->symptom
                                : verdict.failures.empty() ? ""
                                                           : symptom_of(verdict.failures.front()),
                                verdict);
  std::cerr << cat(python, ": ", release.outcome, '\n');
  return release;
}

std::string name_of(const Release& release) {
  return release.environment.torch.empty() ? release.environment.python : release.environment.torch;
}

Json release_json(const Release& release) {
  Json json{{"python", release.environment.python},
            {"torch", release.environment.torch},
            {"settings", release.environment.settings},
            {"outcome", name_of(release.outcome)}};
  json.update(verdict_json(release.judged));
  return json;
}

void print_releases(const Arguments& arguments, const std::vector<Release>& releases) {
  const auto has = [](TrialOutcome outcome) {
    return [=](const Release& release) { return release.outcome == outcome; };
  };
  const auto bad = std::find_if(releases.begin(), releases.end(), has(TrialOutcome::fails));
  // A pass under other settings may be their doing.
  const auto fixed = std::find_if(bad, releases.end(), [&](const Release& release) {
    return release.outcome == TrialOutcome::passes &&
           release.environment.settings == bad->environment.settings;
  });
  const auto back = std::find_if(fixed, releases.end(), has(TrialOutcome::fails));
  if (arguments.has("json")) {
    const auto version = [&](auto release) {
      return release == releases.end() ? Json() : Json(release->environment.torch);
    };
    Json json{{"first_bad", version(bad)},
              {"first_fixed", version(fixed)},
              {"bad_again", version(back)},
              {"results", Json::array()}};
    for (const Release& release : releases) json["results"].push_back(release_json(release));
    std::cout << document(json);
    return;
  }
  std::vector<std::vector<std::string>> rows;
  for (const Release& release : releases) {
    const Verdict& verdict = release.judged.verdict;
    rows.push_back(
        {name_of(release), cat(release.outcome),
         one_line(verdict.failures.empty() ? verdict.reason
                                           : cat(name_of(verdict.failures.front().kind), ": ",
                                                 verdict.failures.front().detail))});
  }
  std::cout << table(rows) << '\n';
  for (const Release& release : releases) {
    if (!release.environment.settings.empty())
      std::cout << name_of(release) << " ran with " << settings_line(release.environment) << ".\n";
  }
  if (bad == releases.end()) {
    std::cout << (std::ranges::any_of(releases, has(TrialOutcome::not_judged))
                      ? "It fails in none of those that could be judged.\n"
                      : "It fails in none of these.\n");
    return;
  }
  std::cout << "First bad: " << name_of(*bad)
            << (std::any_of(releases.begin(), bad, has(TrialOutcome::passes))
                    ? ""
                    : ", and no older one of these passes")
            << ".\nFirst fixed: " << (fixed == releases.end() ? "none of these" : name_of(*fixed))
            << ".\n"
            << (back == releases.end() ? "" : cat("Bad again: ", name_of(*back), ".\n"));
}

int run_bisect(const Arguments& arguments) {
  const std::vector<std::string> pythons = arguments.all("python");
  if (pythons.size() < 2)
    throw UserError("bisect needs --python at least twice, each with another torch.");
  const InputFile source = load_file_or_finding(arguments);
  const Environment wanted = wanted_environment(arguments, source.environment);
  // A mistyped path should not cost a wait for the others.
  for (const std::string& python : pythons) require_python(python);
  catch_stop_signals();
  std::vector<Release> releases(pythons.size());
  ThreadPool(std::min<std::size_t>(jobs_of(arguments), pythons.size()))
      .for_each(pythons.size(), [&](std::size_t /*slot*/, std::size_t index) {
        releases[index] = try_release(arguments, source, wanted, pythons[index]);
      });
  // Builds of one release stay in the order given.
  std::stable_sort(releases.begin(), releases.end(), [](const Release& a, const Release& b) {
    return release_of(a.environment.torch) < release_of(b.environment.torch);
  });
  if (std::none_of(releases.begin(), releases.end(),
                   [](const Release& release) { return is_judged(release.judged.verdict); }))
    throw UserError(cat("it could be judged in none of these. In ", name_of(releases.back()), ": ",
                        releases.back().judged.verdict.reason));
  if (source.finding && !is_writable_database(database_path(arguments))) {
    std::cerr << "The database is read-only, so these results are not stored.\n";
  } else if (source.finding) {
    Store store(database_path(arguments), Store::Mode::writable);
    for (const Release& release : releases) {
      if (!release.environment.torch.empty())
        store.add_trial(source.finding->id, {release.environment, release.outcome});
    }
  }
  print_releases(arguments, releases);
  return kExitClean;
}

}  // namespace

CliCommand bisect_command() {
  return {"bisect",
          "FILE|ID",
          "Run a bug in several Pythons, and name the first bad torch and the first fixed one.",
          "viewfuzz bisect 7 --python ~/2.6/bin/python --python ~/2.10/bin/python",
          {target_flags(), jobs_flag(), database_flag(), json_flag()},
          run_bisect,
          cat("\nGive --python once for each environment, in any order.\n", kScriptsAreExecuted)};
}

}  // namespace viewfuzz
