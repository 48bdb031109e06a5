#include "ops/target_support.h"

#include <algorithm>

#include "ir/phrases.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

bool has_settings(const Environment& environment, const Switch& entry) {
  return can_do(environment, entry.needs) &&
         std::all_of(entry.settings.begin(), entry.settings.end(),
                     [&](const auto& setting) { return can_do(environment, setting.first); });
}

}  // namespace

bool suits_export(const Program& program) {
  const Call& first = program.calls.front();
  const auto is_like_first = [&](const Call& call) { return call.inputs == first.inputs; };
  const auto changes_metadata = [](const Op& op) {
    return op_info(op).rule.kind == Rule::Kind::metadata;
  };
  return program.compile.shapes == Shapes::fixed && !program.compile.disk_cache &&
         !program.compile.switches.contains(std::string(kCudaGraphs)) &&
         !has_graph_break(program) && !has_python(program) &&
         !any_input(program, &Input::requires_grad) && !any_input(program, &Input::conj) &&
         !any_input(program, &Input::neg) && !first.inputs.empty() &&
         first.buffers.size() == first.inputs.size() && !program.outputs.empty() &&
         std::none_of(program.ops.begin(), program.ops.end(), changes_metadata) &&
         std::all_of(program.calls.begin(), program.calls.end(), is_like_first);
}

bool can_do(const Environment& environment, std::string_view capability) {
  return !environment.lacks.contains(std::string(capability));
}

bool can_use(const Environment& environment, DType dtype) {
  return !is_storage_only(dtype) || can_do(environment, is_float(dtype) ? "float8" : "unsigned");
}

bool can_use(const Environment& environment, const Switch& entry) {
  return !entry.is_retired && is_inductor(environment.backend) &&
         environment.device.starts_with(entry.device) && has_settings(environment, entry);
}

Program as_compiled(Program program, const Environment& environment, const Backend& backend) {
  std::erase_if(program.compile.switches, [&](const std::string& name) {
    return !is_inductor(backend) || !environment.device.starts_with(switch_named(name).device);
  });
  if (!is_inductor(backend))
    std::erase_if(program.compile.settings,
                  [](const auto& setting) { return setting.first.starts_with("inductor"); });
  if (is_inductor(backend) && any_form(program, &Form::is_seeded))
    program.compile.settings["inductor.fallback_random"] = "True";
  return program;
}

std::optional<std::string> why_cannot_run(const Environment& environment, const Backend& backend,
                                          const Program& program) {
  const std::string target = cat("torch ", environment.torch, " on ", environment.device);
  for (const Op& op : program.ops) {
    if (!can_do(environment, op_info(op).needs)) return cat(target, " cannot run ", op.schema);
    // A program may be anybody's, so it calls only what the user has named.
    const auto is_it = [&](const Op& example) {
      return example.user->module == op.user->module && example.user->function == op.user->function;
    };
    if (op.user && !(environment.examples && std::ranges::any_of(*environment.examples, is_it))) {
      return cat("the program calls ", op.user->function, ". If you trust that code, pass --with ",
                 op.user->module, ", with an example of it there");
    }
  }
  for (const std::string& name : program.compile.switches) {
    if (!has_settings(environment, switch_named(name))) return cat(target, " has no switch ", name);
  }
  if (program.compile.settings.contains("functorch.activation_memory_budget") &&
      !can_do(environment, "memory_budget"))
    return target + " has no activation_memory_budget";
  if (program.compile.disk_cache && !can_do(environment, "disk_cache"))
    return target + " cannot keep a private disk cache";
  if (any_input(program, &Input::quantized) && environment.subclass.empty())
    return "the program has quantized inputs, and needs --subclass";
  if (backend == Backend::aoti && !suits_export(program)) {
    return "an exported program needs outputs, and separate plain inputs that keep their layouts";
  }
  return std::nullopt;
}

}  // namespace viewfuzz
