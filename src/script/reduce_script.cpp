#include "script/reduce_script.h"

#include <algorithm>
#include <utility>

#include "oracles/symptom.h"
#include "script/compare_scripts.h"

namespace viewfuzz {
namespace {

// The user will run the result with no sandbox around it. So it must not fail where the original
// does not, nor try to change a file or run a command that the original does not.
bool is_as_harmless(const ScriptRun& edited, const ScriptRun& original) {
  return edited.is_finished && (edited.problem.empty() || !original.problem.empty()) &&
         std::ranges::includes(original.touched, edited.touched);
}

}  // namespace

void reduce_script(ThreadPool& threads, std::deque<ScriptHost>& hosts,
                   std::deque<ScriptHost>& baselines, ReducedScript& best, const ScriptJudging& how,
                   Clock::time_point deadline, const std::function<void()>& on_progress) {
  std::set<std::uint64_t> tried;
  const auto versions_of_best = [&] {
    return hosts.front().shorter_versions(best.script, best.judged.calls.back().lines);
  };
  const ScriptRun original = judge_script(hosts.front(), best.script, how).run;
  std::vector<std::string> versions = versions_of_best();
  std::size_t next = 1;  // the first version is the script itself
  for (bool progress = false; Clock::now() < deadline;) {
    std::vector<std::size_t> places;
    for (; next < versions.size() && places.size() < threads.size(); ++next) {
      if (!tried.contains(stable_hash(versions[next]))) places.push_back(next);
    }
    if (places.empty()) {
      if (!std::exchange(progress, false)) return;
      next = 1;
      continue;
    }
    std::vector<JudgedScript> results(places.size());
    threads.for_each(places.size(), [&](std::size_t slot, std::size_t i) {
      const Script script{best.script.path, versions[places[i]]};
      results[i] = judge_script(hosts[slot], script, how);
      if (baselines.empty() || !find_symptom(results[i].verdict, how.symptom)) return;
      results[i].verdict.failures =
          compare_files(results[i], judge_script(baselines[slot], script, how)).regressions;
    });
    for (std::size_t i = 0; i < places.size(); ++i) {
      tried.insert(stable_hash(versions[places[i]]));
      if (!find_symptom(results[i].verdict, how.symptom) ||
          !is_as_harmless(results[i].run, original))
        continue;
      best = {{best.script.path, versions[places[i]]}, std::move(results[i])};
      on_progress();
      versions = versions_of_best();
      next = places[i];
      progress = true;
      break;
    }
  }
}

}  // namespace viewfuzz
