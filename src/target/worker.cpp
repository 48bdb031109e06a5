#include "target/worker.h"

#include <algorithm>
#include <csignal>

#include "base/files.h"
#include "ir/phrases.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

// Inductor keeps every module that it has generated, so memory grows until the process ends.
constexpr std::size_t kRunsPerProcess = 1500;

constexpr Seconds kLeastHurried{5};

// Others would be disturbed by a program that defines ops anew, makes Dynamo forget, keeps large
// tensors while it waits, or breaks the graph inside a library, whose frames Dynamo then caches.
bool needs_own_request(const Program& program) {
  return program.compile.disk_cache || has_prelude(program) || has_real_sizes(program) ||
         has_python(program);
}

}  // namespace

std::vector<std::optional<Observation>> Worker::request(std::span<const Program* const> programs,
                                                        const RunOptions& run_options) {
  if (runs_ >= kRunsPerProcess) python_.stop();
  runs_ = (python_.is_running() ? runs_ : 0) + programs.size();
  Process& process = python_.process();
  python_.clear_log();
  process.send_line(run_request(programs, run_options));

  const Seconds limit = run_options.is_hurried
                            ? std::min(timeout_, std::max(timeout_ / 10, kLeastHurried))
                            : timeout_;
  std::vector<std::optional<SideResult>> eager(programs.size());
  std::vector<std::optional<Observation>> finished(programs.size());
  for (Reply last{.step = Reply::Step::begins}; last.step != Reply::Step::ends;) {
    const std::optional<std::string> line = process.read_line(after(limit));
    if (line) {
      last = parse_reply(*line);
    } else if (last.step == Reply::Step::builds) {
      python_.stop();
      break;
    } else {
      last = {.side = python_.side_after_silence(),
              .step = eager[last.program] ? Reply::Step::compiled : Reply::Step::eager,
              .program = last.program};
    }
    const std::size_t index = last.program;
    const RunStatus status = last.side.status;
    if (status != RunStatus::returned) python_.require_room();
    if (index >= programs.size() || (last.step == Reply::Step::compiled && !eager[index]))
      throw ProtocolError("the worker's replies are out of order");
    if (last.step == Reply::Step::eager) {
      eager[index] = std::move(last.side);
      if (status != RunStatus::returned) finished[index] = {*eager[index]};
    } else if (last.step == Reply::Step::compiled && !finished[index]) {
      const bool ran = backend_ran(last, *programs[index], run_options);
      finished[index] = {
          std::move(*eager[index]), std::move(last.side),    ran,
          std::move(last.code),     std::move(last.steps),   last.entered_aot_autograd,
          std::move(last.features), std::move(last.markers), last.code_digest,
          std::move(last.excerpts)};
    }
    if (status != RunStatus::returned && status != RunStatus::raised) {
      python_.stop();
      break;
    }
  }
  return finished;
}

std::vector<Observation> Worker::run_all(std::span<const Program> programs,
                                         const RunOptions& run_options) {
  std::vector<std::optional<Observation>> results(programs.size());
  bool together = run_options.shortcuts;
  for (std::size_t first = 0; first < programs.size();) {
    std::vector<const Program*> group{&programs[first]};
    for (std::size_t i = first + 1;
         together && !needs_own_request(programs[first]) && i < programs.size(); ++i) {
      if (!results[i] && !needs_own_request(programs[i])) group.push_back(&programs[i]);
    }
    RunOptions theirs = run_options;
    theirs.compiling_calls.clear();
    for (std::size_t i = 0; i < group.size() && !run_options.compiling_calls.empty(); ++i)
      theirs.compiling_calls.push_back(run_options.compiling_calls.at(group[i] - programs.data()));
    try {
      std::vector<std::optional<Observation>> finished = request(group, theirs);
      const bool is_stuck = std::none_of(finished.begin(), finished.end(),
                                         [](const auto& one) { return one.has_value(); });
      if (is_stuck && !together) throw ProtocolError("the worker did not answer for a program");
      together = together && !is_stuck;
      for (std::size_t i = 0; i < group.size(); ++i)
        results[group[i] - programs.data()] = std::move(finished[i]);
    } catch (...) {
      // A reply that is still on its way would be taken for the next program's.
      python_.stop();
      throw;
    }
    while (first < programs.size() && results[first]) ++first;
  }
  std::vector<Observation> observations;
  observations.reserve(results.size());
  for (std::optional<Observation>& result : results) observations.push_back(std::move(*result));
  return observations;
}

Observation Worker::run(const Program& program, const RunOptions& run_options) {
  return std::move(run_all({&program, 1}, run_options).front());
}

std::optional<int> Worker::run_in_a_fork(const Command& command) {
  const bool is_new = !forks_;
  // It is kept only if it answers, since a late answer would be taken for the next script's.
  std::unique_ptr<Process> forks =
      is_new ? std::make_unique<Process>(python_.forking(command)) : std::move(forks_);
  std::filesystem::resize_file(command.log, 0);
  forks->send_line("");
  const std::optional<std::string> answer = forks->read_line(after(kStartLimit + timeout_));
  if (!answer && !forks->closed()) return -1;
  if (!answer) forks_scripts_ = !is_new;
  if (answer != "0" && answer != "1") return std::nullopt;
  forks_ = std::move(forks);
  return answer == "1" ? 1 : 0;
}

ScriptResult Worker::run_script(const std::string& script) {
  const Command command = python_.command_for("repro.py", script);
  if (const std::optional<int> code = forks_scripts_ ? run_in_a_fork(command) : std::nullopt) {
    python_.require_room();
    return {*code, read_file(command.log)};
  }
  const auto run = [&] { return Process(command).wait(after(kStartLimit + timeout_)); };
  std::optional<Exit> exit = run();
  if (exit && exit->signal == SIGKILL) exit = run();  // from outside, so no fault of the script
  python_.require_room();
  return {exit && exit->signal == 0 ? exit->code : -1, read_file(command.log)};
}

}  // namespace viewfuzz
