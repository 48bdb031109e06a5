#include "target/script_host.h"

#include <cmath>
#include <utility>

#include "ir/error.h"
#include "ir/json.h"
#include "target/replies.h"

namespace viewfuzz {
namespace {

using Message = nlohmann::json;

Ref read_name(const Message& name) {
  return std::get<Ref>(args_from_json(Message::array({name}).dump()).front());
}

TracedOp read_op(const Message& json) {
  TracedOp op{json.at("op"),
              args_from_json(json.at("args").dump()),
              json.at("needed"),
              json.at("keywords"),
              json.at("several"),
              {},
              json.value("collides", false)};
  for (const Message& result : json.at("results")) {
    if (result.is_null()) {
      op.results.emplace_back();
      continue;
    }
    if (!dtype_named(result.at("dtype").get<std::string>()))
      throw InvalidProgram(cat("it has the dtype ", result.at("dtype")));
    op.results.emplace_back(TracedOp::Result{read_name(result.at("name")), read_layout(result)});
  }
  return op;
}

Trace read_trace(const Message& json) {
  Trace trace{
      .problem = json.at("problem"), .baked = json.at("baked"), .collides = json.at("collides")};
  try {
    for (const Message& input : json.at("inputs")) {
      if (!dtype_named(input.at("dtype").get<std::string>()))
        throw InvalidProgram(cat("it has the dtype ", input.at("dtype")));
    }
    for (const Message& entry : json.at("steps")) {
      TracedStep& step = trace.steps.emplace_back();
      for (const Message& part : entry.at("parts")) step.parts.push_back(read_op(part));
      if (entry.contains("whole")) step.whole = read_op(entry.at("whole"));
      for (const Message& name : entry.value("through", Message::array()))
        step.through.push_back(read_name(name));
      step.graph_break = entry.value("graph_break", false);
    }
    for (const Message& name : json.at("outputs")) trace.outputs.push_back(read_name(name));
  } catch (const InvalidProgram& error) {
    trace.problem = error.what();
  }
  return trace;
}

ScriptCall read_script_call(const Message& json) {
  const Message& dynamic = json.at("dynamic");
  ScriptCall seen{json.at("line"),
                  json.at("device"),
                  json.at("backend"),
                  {.shapes = dynamic.is_null() ? Shapes::automatic
                             : dynamic == true ? Shapes::dynamic
                                               : Shapes::fixed,
                   .settings = json.at("settings")}};
  for (const Message& buffer : json.at("buffers")) {
    const Layout layout = read_layout(buffer);
    seen.call.buffers.push_back({layout.dtype, from_hex(buffer.at("data").get<std::string>())});
    seen.buffer_elements.push_back(numel(layout.shape));
  }
  for (const Message& input : json.at("inputs")) {
    seen.call.inputs.push_back(
        {input.at("buffer"), read_layout(input), input.at("conj"), input.at("neg")});
    seen.call.inputs.back().layout.offset = input.at("offset");
  }
  for (const Message& leaf : json.at("leaves")) seen.call.inputs.at(leaf).requires_grad = true;
  json.at("names").get_to(seen.input_names);
  json.at("output_names").get_to(seen.output_names);
  json.at("tracked").get_to(seen.tracked);
  json.at("ops").get_to(seen.ops);
  json.at("lines").get_to(seen.lines);
  seen.trace = read_trace(json);
  return seen;
}

std::string describe_failure(const Message& json) {
  const Raised error = read_error(json.at("error"));
  const std::int64_t line = json.value("line", 0);
  return cat(line > 0 ? cat("line ", line, ": ") : "", error.type,
             error.message.empty() ? "" : ": ", one_line(error.message));
}

Message request_for(const Script& script) {
  const auto hex = [](const std::string& text) { return to_hex({text.begin(), text.end()}); };
  return {{"path", hex(script.path)}, {"source", hex(script.source)}};
}

}  // namespace

// One script's run. Unless that is followed to its end, the host's process goes with it.
class ScriptHost::Session {
 public:
  Session(ScriptHost& host, const Message& request)
      : python_(host.python_), timeout_(host.timeout_) {
    python_.process();
    python_.clear_log();
    send(request);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (!ending_) python_.stop();
  }

  void send(const Message& message) {
    if (!ending_) python_.process().send_line(message.dump());
  }

  // Empty once the script's process is gone or silent.
  std::optional<Message> next() {
    while (!ending_) {
      const std::optional<std::string> line = python_.process().read_line(
          after(std::exchange(is_warming_, false) ? kStartLimit : timeout_));
      if (!line) {
        ending_ = python_.side_after_silence();
        break;
      }
      Message message = Message::parse(*line, nullptr, false);
      if (!message.is_object()) continue;
      if (message.at("event") == "broken") {
        throw ProtocolError(cat("viewfuzz cannot follow the call: ", describe_failure(message),
                                '\n', read_error(message.at("error")).traceback));
      }
      is_warming_ = message.at("event") == "warming";
      if (message.at("event") != "ended") return message;
      const Exit exit{message.at("code"), message.at("signal")};
      ending_ = exit.code == 0 && exit.signal == 0 ? Side{} : python_.side_after(exit);
    }
    return std::nullopt;
  }

  // What became of it then.
  const Side& ending() const { return ending_.value(); }

  void take_results(ScriptCall& call) {
    Observation& seen = call.observation;
    const std::optional<Message> results = next();
    if (!results) {
      seen.compiled = ending().fate == Fate::returned ? python_.side_after({}) : ending();
      return;
    }
    call.with_data = results->value("with_data", true);
    seen.eager = read_reply(results->at("eager"), call.with_data).side;
    Reply compiled = read_reply(results->at("compiled"), call.with_data);
    seen.compiled = std::move(compiled.side);
    seen.backend_ran = compiled.graphs > 0;
    call.eager_form = results->at("eager").value("form", "");
    call.compiled_form = results->at("compiled").value("form", "");
  }

  Spreads sample(int first, int end) {
    send({{"samples", {first, end}}});
    const std::optional<Message> reply = next();
    if (!reply) return {.unstable = "the runs that measure rounding did not finish"};
    Spreads spreads{.unstable = reply->value("unstable", "")};
    for (const Message& spread : reply->value("spreads", Message::array()))
      spreads.distances.push_back(spread.is_null() ? HUGE_VAL : spread.get<double>());
    return spreads;
  }

 private:
  PythonProcess& python_;
  Seconds timeout_;
  std::optional<Side> ending_;
  bool is_warming_ = false;
};

std::string ScriptHost::run(const Script& script, const OnCall& on_call,
                            const std::string& backend) {
  Message request = request_for(script);
  request["backend"] = backend.empty() ? backend_ : backend;
  Session session(*this, request);
  std::string problem;
  bool in_eager = false;
  try {
    while (const std::optional<Message> message = session.next()) {
      const std::string event = message->at("event");
      in_eager = event == "eager";
      if (event == "raised") problem = "eager fails too, at " + describe_failure(*message);
      if (event == "failed" && problem.empty()) problem = describe_failure(*message);
      if (event != "compiled") continue;
      problem.clear();
      ScriptCall call = read_script_call(*message);

      session.take_results(call);
      call.observation.backend_ran = call.observation.backend_ran || call.backend == "aoti";
      const bool goes_on =
          on_call(call, [&](int first, int end) { return session.sample(first, end); });
      const Fate fate = call.observation.compiled.fate;
      session.send({{"stop", !goes_on || fate == Fate::died}});
      if (goes_on && (fate == Fate::returned || fate == Fate::raised)) continue;
      while (session.next()) {
      }
      return "";
    }
  } catch (const Message::exception& error) {
    throw ProtocolError(cat("the script's worker sent a malformed message: ", error.what()));
  }
  const Side& ending = session.ending();
  const char* who = in_eager ? "eager" : "the script";
  if (ending.fate == Fate::hung) {
    return cat(who, " is still running after ", timeout_.count(),
               " s. If it is only slow, raise --timeout");
  }
  return ending.fate == Fate::returned ? problem : cat(who, " ends with ", ending.error.type);
}

std::vector<std::string> ScriptHost::shorter_versions(const Script& script,
                                                      const std::vector<std::int64_t>& lines) {
  Message request = request_for(script);
  request["shorten"] = lines;
  Session session(*this, request);
  std::vector<std::string> versions;
  while (const std::optional<Message> message = session.next())
    versions = message->value("versions", versions);
  if (versions.empty()) throw ProtocolError("the script cannot be taken apart");
  return versions;
}

}  // namespace viewfuzz
