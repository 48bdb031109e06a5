#include "target/worker.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <span>

#include "ir/error.h"
#include "target/files.h"

namespace viewfuzz {
namespace {

// Inductor keeps every module that it has generated, so memory grows until the process ends.
constexpr int kRunsPerProcess = 1500;

// A cold start compiles headers and probes the processor, perhaps on a busy machine.
constexpr Seconds kStartLimit{600};
constexpr Seconds kExitLimit{5};
constexpr std::size_t kLogLines = 24;
constexpr std::size_t kLinesOfCause = 4;

// `-c` puts the current folder first on the path, where a file could shadow one of torch's imports.
// The two variables would overrule what the worker sets the graph caches to.
constexpr const char* kBootstrap =
    "import os, sys; sys.path = [p for p in sys.path if p] + [sys.argv[1]]; "
    "[os.environ.pop('TORCHINDUCTOR_' + name + '_CACHE', 0) for name in ('FX_GRAPH', 'AUTOGRAD')]; "
    "from viewfuzz_worker.serve import main; main()";

const std::map<std::string, std::string> kOneThread{{"TORCHINDUCTOR_COMPILE_THREADS", "1"},
                                                    {"OMP_NUM_THREADS", "1"}};

}  // namespace

Worker::Worker(Environment wanted, Seconds timeout, const std::filesystem::path& scratch)
    : environment_(std::move(wanted)),
      timeout_(timeout),
      cache_(scratch / "cache"),
      folder_(scratch / cat("worker-", getpid())) {}

const Environment& Worker::environment() {
  if (!described_) start();
  return environment_;
}

void Worker::start() {
  std::filesystem::create_directories(folder_ / "viewfuzz_worker");
  for (const auto& [name, source] : worker_sources())
    write_file(folder_ / "viewfuzz_worker" / name, source);

  Command command{{environment_.python, "-c", kBootstrap, folder_}, kOneThread, folder_ / "log"};

  process_.reset();
  std::unique_ptr<Process> process;
  try {
    process = std::make_unique<Process>(command);
  } catch (const UserError& error) {
    throw UserError(cat(error.what(), ". Pass --python with a Python that has torch."));
  }
  process->send_line(greeting(environment_, cache_));
  const std::optional<std::string> line = process->read_line(after(kStartLimit));
  if (!line) {
    const std::optional<Exit> exit = process->wait(after(kExitLimit));
    throw UserError(cat("the worker in `", environment_.python, "` ",
                        exit ? cat("ended with ", describe(*exit)) : "hung",
                        " while starting. Pass --python with a Python that has a working torch.\n",
                        log_tail()));
  }
  environment_ = parse_environment(*line, environment_);
  process_ = std::move(process);
  described_ = true;
  runs_ = 0;
}

std::string Worker::log_tail() const {
  std::vector<std::string> lines = split_lines(read_file(folder_ / "log"));
  // Python's fault handler prints the innermost frame first, and the cause comes just before it.
  const auto fatal = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    return line.starts_with("Fatal Python error");
  });
  const std::size_t anchor = fatal - lines.begin();
  const std::size_t first =
      anchor - std::min(anchor, fatal != lines.end() ? kLinesOfCause : kLogLines);
  lines.resize(std::min(lines.size(), first + kLogLines));
  return join(std::span(lines).subspan(first), "\n",
              [](const std::string& line) { return one_line(line); });
}

Reply Worker::receive() {
  if (const std::optional<std::string> line = process_->read_line(after(timeout_)))
    return parse_reply(*line);
  Reply reply{{.fate = Fate::hung}};
  if (process_->closed()) {
    const Exit exit = process_->wait(after(kExitLimit)).value_or(Exit{0, SIGKILL});
    const bool from_outside = exit.signal == SIGKILL || exit.signal == SIGTERM ||
                              exit.signal == SIGINT || exit.signal == SIGHUP;
    reply.side = {from_outside ? Fate::killed : Fate::died,
                  {},
                  {.type = describe(exit), .traceback = log_tail()}};
  }
  return reply;
}

Observation Worker::exchange(const Program& program, const std::string& backend, bool plant_fault) {
  if (!process_ || runs_ >= kRunsPerProcess) start();
  ++runs_;
  std::filesystem::resize_file(folder_ / "log", 0);
  Observation observation;
  try {
    process_->send_line(run_request(program, backend, plant_fault));
    observation.eager = receive().side;
    if (observation.eager.fate == Fate::returned) {
      Reply reply = receive();
      observation.backend_ran = backend_ran(reply, program, backend);
      observation.compiled = std::move(reply.side);
    }
  } catch (...) {
    // A reply that is still on its way would be taken for the next program's.
    process_.reset();
    throw;
  }
  for (const Side* side : {&observation.eager, &observation.compiled}) {
    if (side->fate != Fate::returned && side->fate != Fate::raised) process_.reset();
  }
  return observation;
}

Observation Worker::run(const Program& program, const std::string& backend) {
  return exchange(program, backend, false);
}

Observation Worker::run_with_planted_fault(const Program& program, const std::string& backend) {
  return exchange(program, backend, true);
}

ScriptResult Worker::run_script(const std::string& script) {
  const Command command{
      {environment().python, folder_ / "repro.py"}, kOneThread, folder_ / "repro.log"};
  write_file(command.arguments[1], script);
  const std::optional<Exit> exit = Process(command).wait(after(kStartLimit + timeout_));
  return {exit && exit->signal == 0 ? exit->code : -1, read_file(command.log)};
}

}  // namespace viewfuzz
