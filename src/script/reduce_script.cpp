#include "script/reduce_script.h"

#include <utility>

#include "triage/repro.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

// The text as it reads, inside a literal that it cannot end.
std::string block_string(const std::string& text) {
  std::string out = "\"\"\"\\\n";
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' || text.compare(i, 2, "\"\"") == 0) out += '\\';
    out += text[i];
  }
  return out + (text.ends_with('\n') ? "" : "\n") + "\"\"\"";
}

}  // namespace

void reduce_script(Crew& crew, std::deque<ScriptHost>& hosts, ReducedScript& best,
                   const std::string& symptom, Clock::time_point deadline,
                   const std::function<void()>& on_progress) {
  std::set<std::uint64_t> tried;
  const auto versions_of_best = [&] {
    return hosts.front().shorter_versions(best.script, best.judged.calls.back().lines);
  };
  // The first version is the script itself, in the form that the others have.
  std::vector<std::string> versions = versions_of_best();
  std::size_t next = 0;
  for (bool progress = false; Clock::now() < deadline;) {
    std::vector<std::size_t> places;
    for (; next < versions.size() && places.size() < crew.size(); ++next) {
      if (!tried.contains(stable_hash(versions[next]))) places.push_back(next);
    }
    if (places.empty()) {
      if (!std::exchange(progress, false)) return;
      next = 0;
      continue;
    }
    std::vector<JudgedScript> results(places.size());
    crew.for_each(places.size(), [&](std::size_t seat, std::size_t i) {
      results[i] = judge_script(hosts[seat], {best.script.path, versions[places[i]]}, "", symptom);
    });
    for (std::size_t i = 0; i < places.size(); ++i) {
      tried.insert(stable_hash(versions[places[i]]));
      if (!find_symptom(results[i].verdict, symptom)) continue;
      best = {{best.script.path, versions[places[i]]}, std::move(results[i])};
      on_progress();
      versions = versions_of_best();
      next = places[i];
      progress = true;
      break;
    }
  }
}

std::string render_script_repro(const ReducedScript& reduced, const Failure& failure,
                                const Environment& environment, bool overruled, double timeout) {
  std::vector<std::string> tracked;
  for (std::size_t c = 0; c <= failure.call; ++c)
    tracked.emplace_back(reduced.judged.calls.at(c).tracked ? "True" : "False");
  const auto run = [&](std::string_view compiler) {
    return cat("call_in_script(SCRIPT, ", compiler, ", [", join(tracked, ", "), "])");
  };
  const JudgedCall& call = reduced.judged.calls[failure.call];
  const std::string module =
      cat("SCRIPT = ", block_string(reduced.script.source),
          "\n\n\n# One of these stands in for torch.compile.\n"
          "def program(model, **options):\n    return model\n\n\n"
          "def compiled(_, real=torch.compile):\n    return ",
          overruled ? "lambda model, **options: real(model, **{**options, \"backend\": BACKEND})"
                    : "real",
          '\n');
  return render_repro({module, cat("line ", call.line, " of the script"), run("function"),
                       run("program"), call.naming},
                      failure, environment, timeout);
}

}  // namespace viewfuzz
