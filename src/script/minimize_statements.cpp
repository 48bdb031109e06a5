#include "script/minimize_statements.h"

#include "base/redact.h"
#include "base/sandbox.h"
#include "oracles/symptom.h"
#include "repro/short_repro.h"
#include "repro/short_script_repro.h"
#include "script/script_repro.h"
#include "triage/blame.h"

namespace viewfuzz {
namespace {

class StatementMinimizer {
 public:
  StatementMinimizer(ReducedScript original, const StatementOptions& options)
      : options_(options), best_(std::move(original)), how_{.symptom = options.symptom} {}

  MinimizedScript run(ScriptHost& host) {
    stage_ = stage_of(call().backend);
    how_.options.threads = call().threads;
    try {
      // The first version is the script itself as plain UTF-8 Python, without comments or cells.
      best_.script = {best_.script.path, host.shorter_versions(best_.script, {}).front()};
      if (const std::optional<std::string> reason = why_no_sandbox()) {
        options_.say(
            cat("Its statements are left as they are. An edited script could change your "
                "files unless it runs in a sandbox, and ",
                *reason, '.'));
        blame_and_write_repro(host);
      } else {
        options_.say("Reducing the script's own statements, in a sandbox.");
        const ScratchFolder scratch;
        run_in_sandbox(scratch.path(), [&] { reduce(scratch.path()); });
      }
    } catch (const Interrupted&) {
      repro_ = render(options_.found);
    }
    const std::string source = without_home(without_keys(best_.script.source));
    return {source, repro_, failure(), stage_, call().ops, short_repro_};
  }

 private:
  Failure failure() const { return find_symptom(best_.judged.verdict, options_.symptom).value(); }
  const JudgedCall& call() const { return best_.judged.calls.at(failure().call); }

  // That which a repro must put in place of the script's own.
  std::optional<Backend> other_backend() const {
    if (how_.options.backend || !options_.overrules) return how_.options.backend;
    return options_.wanted.backend;
  }

  std::string render(Environment environment) const {
    environment.backend = other_backend().value_or(environment.backend);
    return render_script_repro(best_, failure(), environment, other_backend().has_value(),
                               options_.timeout.count());
  }

  // Whether the best script shows the symptom, with this backend in place of its own.
  bool shows(ScriptHost& host, const std::optional<Backend>& backend) const {
    ScriptJudging how = how_;
    how.options.backend = backend;
    return find_symptom(judge_script(host, best_.script, how).verdict, how.symptom).has_value();
  }

  Backend cheapest_backend(ScriptHost& host) const {
    return cheapest_failing(call().backend,
                            [&](const Backend& backend) { return shows(host, backend); });
  }

  void reduce(const std::filesystem::path& scratch) {
    // File times come from a coarser clock.
    how_.options.mirror_since = Seconds(options_.started.time_since_epoch()).count() - 0.1;
    ThreadPool threads(options_.jobs);
    std::deque<ScriptHost> hosts;
    std::deque<ScriptHost> baselines;
    for (std::size_t slot = 0; slot < threads.size(); ++slot) {
      hosts.emplace_back(options_.wanted, options_.overrules, options_.timeout, scratch);
      if (options_.baseline)
        baselines.emplace_back(*options_.baseline, options_.overrules, options_.timeout, scratch);
    }
    threads.for_each(threads.size(),
                     [&](std::size_t slot, std::size_t /*index*/) { hosts[slot].environment(); });
    const Clock::time_point deadline = after(options_.budget);
    // Most of a run's time is Inductor's, which a bug in Python seldom needs.
    if (call().backend == Backend::inductor && !options_.baseline) {
      const Backend cheapest = cheapest_backend(hosts.front());
      if (cheapest != Backend::inductor) how_.options.backend = cheapest;
    }
    reduce_script(threads, hosts, baselines, best_, how_, deadline,
                  [&] { options_.on_progress(call().ops); });
    if (how_.options.backend && !options_.overrules && shows(hosts.front(), std::nullopt))
      how_.options.backend.reset();
    blame_and_write_repro(hosts.front());
  }

  void write_short_repro(ScriptHost& host, const Environment& environment) {
    if (call().has_own_rng) return;
    const FailingScript script{without_keys(best_.script.source),
                               call().number,
                               failure(),
                               call().names,
                               call().mismatch,
                               call().threads,
                               call().backward,
                               other_backend()};
    for (const std::string& repro : short_script_repros(script, environment)) {
      if (host.exit_code_of(repro) != 1 || host.exit_code_of(in_eager(repro)) != 0) continue;
      short_repro_ = repro;
      return;
    }
  }

  void blame_and_write_repro(ScriptHost& host) {
    stage_ = stage_of(cheapest_backend(host));
    // The script's folder is named only if the script imports files that lie there.
    Environment with_folder = options_.found;
    with_folder.backend_path = std::filesystem::absolute(best_.script.path).parent_path();
    for (const Environment& environment : {options_.found, with_folder}) {
      repro_ = render(environment);
      if (host.exit_code_of(repro_) == 1) return write_short_repro(host, environment);
    }
    repro_.clear();
    write_short_repro(host, options_.found);
  }

  const StatementOptions& options_;
  ReducedScript best_;
  ScriptJudging how_;
  Stage stage_ = Stage::inductor;
  std::string repro_;
  std::string short_repro_;
};

}  // namespace

MinimizedScript minimize_statements(ReducedScript original, ScriptHost& host,
                                    const StatementOptions& options) {
  return StatementMinimizer(std::move(original), options).run(host);
}

}  // namespace viewfuzz
