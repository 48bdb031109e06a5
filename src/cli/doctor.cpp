#include <iostream>

#include "base/scratch.h"
#include "campaign/preflight.h"
#include "cli/command.h"
#include "ops/target_support.h"
#include "reference/aten.h"
#include "reports/json.h"
#include "target/gpus.h"
#include "target/worker.h"

namespace viewfuzz {
namespace {

std::string vector_line(const Environment& environment) {
  if (environment.vector_isa.empty()) return "not used by this device and backend";
  return environment.vector_isa == "none"
             ? "none: Inductor generates scalar C++, so its vector code goes untested"
             : environment.vector_isa;
}

std::string templates_line(const Environment& environment) {
  return can_do(environment, "matmul_templates")
             ? "Triton's matmul templates are tested, under max-autotune"
             : "none: Inductor has no matmul templates for a GPU with under 68 SMs, so they and "
               "their epilogues go untested";
}

int run_doctor(const Arguments& arguments) {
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
  for (const Gpu& gpu : gpus_for(environment.device))
    out << "gpu            " << gpu.name << ", " << gpu.free_bytes / 1'000'000'000 << " GB free\n";
  if (is_cuda(environment) && is_inductor(environment.backend))
    out << "templates      " << templates_line(environment) << '\n';
  std::set<std::string> left_out;
  for (const OpInfo& op : op_table()) {
    if (!can_do(environment, op.needs)) left_out.emplace(op_name(op));
  }
  for (const Switch& entry : switches()) {
    if (!entry.is_retired && is_inductor(environment.backend) &&
        environment.device.starts_with(entry.device) && !can_use(environment, entry))
      left_out.emplace(entry.name);
  }
  if (is_cuda(environment) && !can_do(environment, "sanitizer"))
    left_out.emplace("compute-sanitizer");
  out << "not available  " << (left_out.empty() ? "nothing" : join(left_out, ", ")) << std::endl;
  prove_it_compiles(worker);
  out << "compile        ok: a trivial program is compiled, and runs" << std::endl;
  const std::string seen = prove_it_sees_a_fault(worker);
  out << "planted fault  seen: " << seen << '\n';

  if (arguments.has("json")) {
    Json json = environment_json(environment);
    json.update({{"viewfuzz", VIEWFUZZ_VERSION},
                 {"libtorch", aten::version()},
                 {"planted_fault", seen},
                 {"not_available", left_out}});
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
          run_doctor};
}

}  // namespace viewfuzz
