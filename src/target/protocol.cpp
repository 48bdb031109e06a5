#include "target/protocol.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ir/json.h"
#include "ir/switches.h"
#include "ops/op_table.h"
#include "ops/target_support.h"
#include "python/render.h"
#include "target/replies.h"

namespace viewfuzz {
namespace {

using Json = nlohmann::json;

// Of the programs that could do without it.
constexpr std::uint64_t kDynamoKeepsOneIn = 5;

bool needs_dynamo(const Program& program) {
  return !suits_export(program) || program.compile != Compile{} || has_prelude(program) ||
         any_input(program, &Input::quantized) || has_user_op(program);
}

// The C++ compiler buries its errors under hundreds of warnings about torch's headers.
std::string without_warnings(std::string_view log) {
  std::string kept;
  bool in_warning = false;
  for (const std::string& line : split_lines(log)) {
    if (line.find(": warning: ") != std::string::npos) in_warning = true;
    if (line.find("error: ") != std::string::npos && !line.starts_with(' ')) in_warning = false;
    if (!in_warning) kept += line + '\n';
  }
  return kept;
}

ObservedTensor read_tensor(const Json& json, bool with_data) {
  ObservedTensor tensor{json.at("dtype"), read_layout(json), json.at("address"),
                        from_hex(json.at("data").get<std::string>())};
  if (json.contains("inner")) tensor.inner = read_layout(json.at("inner"));
  const std::optional<DType> dtype = dtype_named(tensor.dtype);
  if (with_data && dtype &&
      std::ssize(tensor.data) != numel(tensor.layout.shape) * size_of(*dtype)) {
    throw ProtocolError("the worker described a tensor that contradicts itself");
  }
  return tensor;
}

ObservedCall read_call(const Json& json, bool with_data) {
  ObservedCall call;
  for (const Json& input : json.at("inputs")) call.inputs.push_back(read_tensor(input, false));
  for (const Json& output : json.at("outputs"))
    call.outputs.push_back(read_tensor(output, with_data));
  for (const Json& buffer : json.at("buffers"))
    call.buffers.push_back(from_hex(buffer.get<std::string>()));
  for (const Json& gradient : json.at("gradients"))
    call.gradients.push_back(read_tensor(gradient, with_data));
  for (const Json& buffer : json.at("initial"))
    call.initial.push_back(from_hex(buffer.get<std::string>()));
  json.at("damaged").get_to(call.damaged);
  if (json.contains("state")) json.at("state").get_to(call.state);
  return call;
}

Excerpt read_excerpt(const Json& json) {
  Excerpt excerpt{json.at("tensor"),
                  json.at("elements"),
                  json.at("unequal"),
                  json.at("places"),
                  from_hex(json.at("eager").get<std::string>()),
                  from_hex(json.at("compiled").get<std::string>()),
                  json.at("distance").is_null() ? HUGE_VAL : json.at("distance").get<double>()};
  if (excerpt.eager.size() != excerpt.compiled.size())
    throw ProtocolError("the worker sent an excerpt that contradicts itself");
  return excerpt;
}

std::shared_ptr<const std::vector<Op>> read_examples(const Json& json) {
  if (!json.contains("examples")) return nullptr;
  std::vector<Op> examples;
  for (const Json& example : json.at("examples")) {
    try {
      check_arguments(examples.emplace_back(op_from_json(example.dump())));
    } catch (const InvalidProgram& error) {
      throw UserError(cat("--with: ", example.at("user").at("function").get<std::string>(),
                          " cannot be used: ", error.what()));
    }
  }
  return std::make_shared<const std::vector<Op>>(std::move(examples));
}

}  // namespace

std::string greeting(const Environment& wanted, const std::filesystem::path& cache) {
  std::vector<std::string_view> settings;
  for (const Switch& entry : switches()) {
    for (const auto& setting : entry.settings) settings.push_back(setting.first);
  }
  return Json{{"device", wanted.device},
              {"subclass", wanted.subclass},
              {"with", wanted.with},
              {"settings", settings},
              {"backend", wanted.backend.name()},
              {"backend_path", wanted.backend_path},
              {"overlay", wanted.overlay},
              {"cache", cache.string()}}
      .dump();
}

std::map<std::string, std::string> parse_script_variables(const std::string& line) {
  return parse_message(line, [](const Json& json) {
    return json.value("script_variables", std::map<std::string, std::string>{});
  });
}

Environment parse_environment(const std::string& line, const Environment& wanted) {
  return parse_message(line, [&](const Json& json) {
    if (json.contains("unusable")) throw UserError(json.at("unusable").get<std::string>());
    return Environment{.python = json.at("python"),
                       .device = json.at("device"),
                       .backend = wanted.backend,
                       .backend_path = json.at("backend_path"),
                       .python_version = json.at("python_version"),
                       .torch = json.at("torch"),
                       .triton = json.at("triton"),
                       .device_name = json.at("device_name"),
                       .vector_isa = json.at("vector_isa"),
                       .conda = json.at("conda"),
                       .subclass = wanted.subclass,
                       .settings = json.value("variables", Json::object()),
                       .sources = json.value("sources", ""),
                       .sanitize = wanted.sanitize,
                       .lacks = json.at("lacks"),
                       .built_for_gpus = json.value("built_for_gpus", false),
                       .markers_at_start = json.value("markers", Markers{}),
                       .launcher = launcher_of(wanted),
                       .overlay = wanted.overlay,
                       .is_baseline = wanted.is_baseline,
                       .with = wanted.with,
                       .examples = read_examples(json),
                       .warnings = json.value("warnings", Json::array())};
  });
}

bool skips_dynamo(const Program& program, const RunOptions& run_options) {
  return run_options.may_skip_dynamo && !needs_dynamo(program) &&
         stable_hash(render_function(program)) % kDynamoKeepsOneIn != 0;
}

std::string run_request(std::span<const Program* const> programs, const RunOptions& run_options) {
  std::vector<std::string> sources;
  std::vector<bool> skips;
  std::vector<bool> real_sizes;
  std::vector<std::size_t> watched;
  Json compiling = Json::array();
  for (const Program* program : programs) {
    const std::vector<std::size_t>& limits = run_options.compiling_calls;
    const bool is_limited = !limits.empty() && limits.at(sources.size()) < program->calls.size();
    compiling.push_back(is_limited ? Json(limits[sources.size()]) : Json());
    sources.push_back(render_module(*program, run_options));
    skips.push_back(skips_dynamo(*program, run_options));
    real_sizes.push_back(has_real_sizes(*program));
    watched.push_back(watched_calls(*program, run_options));
  }
  Json disabled = Json::array();
  for (const CompilerStep& step : run_options.disabled)
    disabled.push_back(Json::array({name_of(step.kind), step.name}));
  return Json{{"sources", sources},
              {"skips_dynamo", skips},
              {"has_real_sizes", real_sizes},
              {"watched_calls", watched},
              {"shortcuts", run_options.shortcuts},
              {"is_dry", run_options.is_dry},
              {"compiling_calls", compiling},
              {"digests_tracing", run_options.digests_tracing},
              {"feedback", run_options.feedback},
              {"backend", run_options.backend.name()},
              {"plant_fault", run_options.plant_fault},
              {"explains", run_options.explains},
              {"disabled", disabled}}
      .dump();
}

bool backend_ran(const Reply& reply, const Program& program, const RunOptions& run_options) {
  // None of these goes through Dynamo, and none can quietly fall back to eager.
  if (run_options.backend == Backend::aoti || !compiles(run_options.backend)) return true;
  // There may be nothing left to compile.
  if (!run_options.eager_ops.empty()) return true;
  return reply.graphs > 0 && (reply.cache_hits == 0 || program.compile.disk_cache);
}

Layout read_layout(const Json& json) {
  Layout layout{dtype_named(json.at("dtype").get<std::string>()).value_or(DType::uint8),
                json.at("shape"), json.at("strides"), 0};
  if (layout.shape.size() != layout.strides.size())
    throw ProtocolError("the worker described a layout that contradicts itself");
  return layout;
}

Raised read_error(const Json& json) {
  Raised error{json.at("outer_type"), json.at("type"), json.at("message"), json.at("frames"),
               json.at("traceback")};
  if (error.type == "CppCompileError") error.traceback = without_warnings(error.traceback);
  return error;
}

Reply read_reply(const Json& json, bool with_data) {
  Reply reply;
  for (const Json& call : json.at("calls")) reply.side.calls.push_back(read_call(call, with_data));
  if (json.contains("error")) {
    reply.side.status = json.at("poisoned").get<bool>() ? RunStatus::died : RunStatus::raised;
    reply.side.error = read_error(json.at("error"));
  }
  reply.graphs = json.value("graphs", 0);
  reply.cache_hits = json.value("cache_hits", 0);
  reply.code = json.value("code", "");
  for (const Json& step : json.value("steps", Json::array())) {
    const auto kind = enum_named<CompilerStep::Kind>(kStepKindNames, step.at(0).get<std::string>());
    if (!kind) throw ProtocolError("the worker named an unknown kind of compiler step");
    reply.steps.push_back({*kind, step.at(1)});
  }
  reply.entered_aot_autograd = json.value("entered_aot_autograd", false);
  return reply;
}

Reply parse_reply(const std::string& line) {
  static constexpr std::array<std::string_view, 5> steps{"begins", "eager", "builds", "compiled",
                                                         "ends"};
  return parse_message(line, [](const Json& json) {
    Reply reply = read_reply(json, !json.contains("excerpts"));
    for (const Json& excerpt : json.value("excerpts", Json::array()))
      reply.excerpts.push_back(read_excerpt(excerpt));
    const auto* step = std::find(steps.begin(), steps.end(), json.value("step", "ends"));
    reply.features = json.value("features", Features{});
    reply.markers = json.value("markers", Markers{});
    reply.code_digest = json.value("code_digest", 0U);
    const auto is_unknown = [](Feature feature) { return kind_of(feature) > kDecisionKind; };
    if (step == steps.end() ||
        std::any_of(reply.features.begin(), reply.features.end(), is_unknown))
      throw ProtocolError("the worker's reply has an unknown step or feature");
    reply.step = static_cast<Reply::Step>(step - steps.begin());
    reply.program = json.value("program", reply.program);
    return reply;
  });
}

}  // namespace viewfuzz
