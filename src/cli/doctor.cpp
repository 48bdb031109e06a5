#include <iostream>

#include "campaign/preflight.h"
#include "cli/command.h"
#include "reference/aten.h"
#include "reports/json.h"
#include "target/files.h"

namespace viewfuzz {
namespace {

std::string vector_line(const Environment& environment) {
  if (environment.vector_isa.empty()) return "not used by this device and backend";
  return environment.vector_isa == "none"
             ? "none: Inductor generates scalar C++, so its vector code goes untested"
             : environment.vector_isa;
}

int run(const Arguments& arguments) {
  catch_stop_signals();
  const ScratchFolder scratch;
  Worker worker(wanted_environment(arguments), timeout_of(arguments), scratch.path());
  std::ostream& out = arguments.has("json") ? std::cerr : std::cout;
  out << "viewfuzz       " VIEWFUZZ_VERSION ", with LibTorch " << aten::version()
      << " as its reference" << std::endl;
  const Environment& environment = worker.environment();
  out << "python         " << environment.python << " (" << environment.python_version << ")\n"
      << "torch          " << environment.torch << '\n'
      << "triton         " << (environment.triton.empty() ? "not installed" : environment.triton)
      << '\n'
      << "device         " << environment.device << " (" << environment.device_name << ")\n"
      << "vectors        " << vector_line(environment) << '\n'
      << "backend        " << environment.backend << std::endl;
  prove_it_compiles(worker);
  out << "compile        ok: a trivial program is compiled, and runs" << std::endl;
  const std::string seen = prove_it_sees_a_fault(worker);
  out << "planted fault  seen: " << seen << '\n';

  if (arguments.has("json")) {
    Json json = environment_json(environment);
    json.update(
        {{"viewfuzz", VIEWFUZZ_VERSION}, {"libtorch", aten::version()}, {"planted_fault", seen}});
    std::cout << document(json);
  }
  return kExitClean;
}

}  // namespace

CliCommand doctor_command() {
  return {"doctor",
          "",
          "Name the torch under test, and prove that a miscompile would be seen.",
          "viewfuzz doctor --python ~/nightly/bin/python",
          {target_flags(), json_flag()},
          run};
}

}  // namespace viewfuzz
