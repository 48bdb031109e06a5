#include "target/worker.h"

#include "target/files.h"

namespace viewfuzz {
namespace {

// Inductor keeps every module that it has generated, so memory grows until the process ends.
constexpr int kRunsPerProcess = 1500;

}  // namespace

Reply Worker::receive() {
  const std::optional<std::string> line = python_.process().read_line(after(timeout_));
  return line ? parse_reply(*line) : Reply{python_.side_after_silence()};
}

Observation Worker::run(const Program& program, const Route& route) {
  if (++runs_ % kRunsPerProcess == 0) python_.stop();
  Observation observation;
  try {
    Process& process = python_.process();
    python_.clear_log();
    process.send_line(run_request(program, route));
    observation.eager = receive().side;
    if (observation.eager.fate == Fate::returned) {
      Reply reply = receive();
      observation.backend_ran = backend_ran(reply, program, route);
      observation.compiled = std::move(reply.side);
      observation.code = std::move(reply.code);
      observation.steps = std::move(reply.steps);
    }
  } catch (...) {
    // A reply that is still on its way would be taken for the next program's.
    python_.stop();
    throw;
  }
  for (const Side* side : {&observation.eager, &observation.compiled}) {
    if (side->fate != Fate::returned && side->fate != Fate::raised) python_.stop();
  }
  return observation;
}

ScriptResult Worker::run_script(const std::string& script) {
  const Command command = python_.command_for("repro.py", script);
  const std::optional<Exit> exit = Process(command).wait(after(kStartLimit + timeout_));
  return {exit && exit->signal == 0 ? exit->code : -1, read_file(command.log)};
}

}  // namespace viewfuzz
