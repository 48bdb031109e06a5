#include "target/script_host.h"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "target/replies.h"
#include "target/script_messages.h"

namespace viewfuzz {
namespace {

using Event = nlohmann::json;

// Once a script has made a larger call, its time limit grows in proportion.
constexpr double kOpsPerTimeout = 50;

std::string at_place(const Event& event, const std::string& text) {
  const std::string place = event.value("place", "");
  return place.empty() ? text : cat(place, ": ", text);
}

std::string describe_failure(const Event& event) {
  const Raised error = read_error(event.at("error"));
  return at_place(event,
                  cat(error.type, error.message.empty() ? "" : ": ", one_line(error.message)));
}

// What torch would use in a process of the script's own. Inductor's C++ depends on it.
int usual_threads() {
  if (const char* given = std::getenv("OMP_NUM_THREADS")) {
    if (const auto count = std::strtol(given, nullptr, 10); count > 0)
      return static_cast<int>(count);
  }
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Event request_for(const Script& script) {
  const auto hex = [](const std::string& text) { return to_hex({text.begin(), text.end()}); };
  return {{"path", hex(script.path)},
          {"source", hex(script.source)},
          {"is_notebook", script.is_notebook}};
}

// Takes in an event that is not about a call that is being judged.
void note(const Event& event, ScriptRun& run) {
  const std::string name = event.at("event");
  if (name == "raised") {
    run.raised.push_back("eager fails too, at " + describe_failure(event));
  } else if (name == "failed") {
    run.problem = describe_failure(event);
  } else if (name == "unreadable") {
    run.problem = at_place(event, one_line(event.at("what").get<std::string>(), 300));
  } else if (name == "unseen") {
    const std::string place = event.at("place");
    const std::string what =
        cat(event.at("what").get<std::string>(), place.empty() ? "" : " at ", place);
    if (std::ranges::count(run.unseen, what) == 0) run.unseen.push_back(what);
  } else if (name == "skipped" && run.skipped++ == 0) {
    run.first_skipped = event.at("place");
  } else if (name == "touched") {
    run.touched.insert(event.at("what"));
  }
  run.is_moved = run.is_moved || name == "moved";
  run.is_finished = run.is_finished || name == "finished";
}

}  // namespace

// One script's run. Unless that is followed to its end, the host's process goes with it.
class ScriptHost::Session : public CallProbe {
 public:
  Session(ScriptHost& host, const Event& request)
      : python_(host.python_), usual_timeout_(host.timeout_), timeout_(host.timeout_) {
    python_.process();
    python_.clear_log();
    send(request);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() override {
    if (!ending_) python_.stop();
  }

  ScriptRun run;
  std::function<void(const ScriptCall&)> on_compiling = [](const ScriptCall& /*call*/) {};

  void send(const Event& message) {
    if (!ending_) python_.process().send_line(message.dump());
  }

  // The script has one more time limit in all, however much it says.
  void wind_down() { last_moment_ = after(timeout_); }

  // The next event that `run` does not take in. Empty once the script's process is gone or silent.
  std::optional<Event> next() {
    while (!ending_) {
      const Seconds limit = std::exchange(is_warming_, false) ? kStartLimit : timeout_;
      const std::optional<std::string> line =
          Clock::now() < last_moment_
              ? python_.process().read_line(std::min(after(limit), last_moment_))
              : std::nullopt;
      if (!line) {
        ending_ = python_.side_after_silence();
        break;
      }
      Event event = Event::parse(*line, nullptr, false);
      if (!event.is_object()) continue;
      const std::string name = event.at("event");
      if (name == "broken") {
        throw ProtocolError(cat("viewfuzz cannot follow the call: ", describe_failure(event), '\n',
                                read_error(event.at("error")).traceback));
      }
      if (name == "ended") {
        const Exit exit{event.at("code"), event.at("signal")};
        ending_ = exit.code == 0 && exit.signal == 0 ? SideResult{} : python_.side_after(exit);
        break;
      }
      note(event, run);
      is_warming_ = name == "warming";
      if (name == "eager" || name == "compiled" || name == "raised") is_in_eager_ = name == "eager";
      for (const char* answer : {"compiled", "results", "spreads", "statistics", "inside",
                                 "float64", "versions", "backward_in_autocast"}) {
        if (name == answer) return event;
      }
    }
    return std::nullopt;
  }

  // Why the script did not come to its end, once next() has come back empty.
  std::string early_end() const {
    const SideResult& ending = ending_.value();
    const char* who = is_in_eager_ ? "eager" : "the script";
    if (ending.status == RunStatus::hung) {
      return cat(who, " is still running after ", timeout_.count(),
                 " s. If it is only slow, raise --timeout");
    }
    return cat(who, " ends with ",
               ending.status == RunStatus::returned ? "os._exit" : ending.error.type);
  }

  ScriptCall call_from(const Event& announcement) {
    ScriptCall call = read_script_call(announcement);
    timeout_ =
        std::max(timeout_, usual_timeout_ * (static_cast<double>(call.ops) / kOpsPerTimeout));
    if (std::exchange(last_call_, call.number) != call.number) on_compiling(call);
    if (const std::optional<Event> results = next()) {
      read_results(*results, call);
    } else {
      call.observation.compiled =
          ending_.value().status == RunStatus::returned ? python_.side_after({}) : ending_.value();
    }
    return call;
  }

  std::optional<Spreads> spreads(int samples) override {
    const std::optional<Event> reply = ask({{"ask", "spreads"}, {"samples", samples}});
    return reply ? std::optional(read_spreads(*reply)) : std::nullopt;
  }

  std::optional<Statistics> statistics() override {
    const std::optional<Event> reply = ask({{"ask", "statistics"}});
    return reply ? std::optional(read_statistics(*reply)) : std::nullopt;
  }

  std::optional<Inside> inside(std::optional<TensorNumber> tensor, bool is_wrong) override {
    const std::optional<Event> reply = ask(
        {{"ask", "inside"}, {"tensor", tensor ? Event(*tensor) : Event()}, {"is_wrong", is_wrong}});
    return reply ? std::optional(read_inside(*reply)) : std::nullopt;
  }

  std::optional<Float64Errors> float64_errors() override {
    const std::optional<Event> reply = ask({{"ask", "float64"}});
    if (!reply || !reply->contains("eager")) return std::nullopt;
    return Float64Errors{reply->at("eager"), reply->at("compiled")};
  }

  std::optional<ScriptCall> with_trace() override { return ask_for_call("trace"); }
  std::optional<ScriptCall> with_eagers_draws() override { return ask_for_call("twin"); }

 private:
  std::optional<Event> ask(const Event& question) {
    send(question);
    return next();
  }

  std::optional<ScriptCall> ask_for_call(const char* what) {
    const std::optional<Event> reply = ask({{"ask", what}});
    return reply ? std::optional(call_from(*reply)) : std::nullopt;
  }

  PythonProcess& python_;
  Seconds usual_timeout_;
  Seconds timeout_;
  Clock::time_point last_moment_ = Clock::time_point::max();
  std::optional<SideResult> ending_;
  std::int64_t last_call_ = 0;  // which may be announced again
  bool is_warming_ = false;
  bool is_in_eager_ = false;
};

ScriptRun ScriptHost::run(const Script& script, const ScriptOptions& options,
                          const OnCall& on_call) {
  Event request = request_for(script);
  request.update({{"backend", options.backend ? options.backend->name() : backend_},
                  {"autocast_lines", options.autocast_lines},
                  {"change",
                   {{"options", options.change.options},
                    {"disabled", options.change.disabled},
                    {"cloned", options.change.cloned}}},
                  {"mirror_since", options.mirror_since ? Event(*options.mirror_since) : Event()},
                  {"threads", options.threads > 0 ? options.threads : usual_threads()}});
  Session session(*this, request);
  if (options.on_compiling) session.on_compiling = options.on_compiling;
  ScriptRun& run = session.run;
  Next next = Next::judge;
  try {
    while (const std::optional<Event> event = session.next()) {
      if (event->at("event") == "backward_in_autocast") {
        run.autocast_line = event->at("line");
        return run;
      }
      const ScriptCall call = session.call_from(*event);
      const Answer answer = on_call(call, session);
      const RunStatus status = call.observation.compiled.status;
      next =
          status == RunStatus::returned || status == RunStatus::raised ? answer.next : Next::stop;
      if (next == Next::count) session.wind_down();
      session.send({{"agrees", answer.agrees},
                    {"next", next == Next::judge   ? "judge"
                             : next == Next::count ? "count"
                                                   : "stop"}});
    }
  } catch (const Event::exception& error) {
    throw ProtocolError(cat("the script's worker sent a malformed message: ", error.what()));
  }
  if (!run.is_finished && run.problem.empty() && next == Next::judge)
    run.problem = session.early_end();
  return run;
}

int ScriptHost::exit_code_of(const std::string& source) {
  const std::optional<Exit> exit =
      Process(python_.command_for("repro.py", source)).wait(after(kStartLimit + timeout_));
  return exit && exit->signal == 0 ? exit->code : -1;
}

std::vector<std::string> ScriptHost::shorter_versions(const Script& script,
                                                      const std::vector<std::int64_t>& lines) {
  Event request = request_for(script);
  request["shorten"] = lines;
  Session session(*this, request);
  std::vector<std::string> versions;
  while (const std::optional<Event> event = session.next())
    versions = event->value("versions", versions);
  if (versions.empty()) throw ProtocolError("the script cannot be taken apart");
  return versions;
}

}  // namespace viewfuzz
