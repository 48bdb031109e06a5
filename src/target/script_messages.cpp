#include "target/script_messages.h"

#include <cmath>

#include "base/error.h"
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

std::optional<Mismatch> read_mismatch(const Message& json) {
  const Message found = json.value("mismatch", Message());
  if (found.is_null()) return std::nullopt;
  return Mismatch{found.at("role"), found.at("name"), found.at("eager"), found.at("compiled")};
}

}  // namespace

ScriptCall read_script_call(const Message& json) {
  const Message& dynamic = json.at("dynamic");
  ScriptCall seen{json.at("number"),
                  json.at("place"),
                  json.at("device"),
                  Backend::named(json.at("backend").get<std::string>()),
                  {.shapes = dynamic.is_null() ? Shapes::automatic
                             : dynamic == true ? Shapes::dynamic
                                               : Shapes::fixed,
                   .settings = json.at("settings")},
                  json.at("threads")};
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
  json.at("gradient_names").get_to(seen.gradient_names);
  seen.backward = json.at("backward") == "inside"    ? Backward::inside_autocast
                  : json.at("backward") == "nowhere" ? Backward::nowhere
                                                     : Backward::outside_autocast;
  json.at("is_traced").get_to(seen.is_traced);
  json.at("line").get_to(seen.line);
  json.at("ops").get_to(seen.ops);
  json.at("elements").get_to(seen.elements);
  json.at("lines").get_to(seen.lines);
  json.at("is_narrow").get_to(seen.is_narrow);
  seen.trace = read_trace(json);
  return seen;
}

void read_results(const Message& json, ScriptCall& call) {
  call.is_whole = json.value("is_whole", false);
  call.observation.eager = read_reply(json.at("eager"), call.is_whole).side;
  call.observation.compiled = read_reply(json.at("compiled"), call.is_whole).side;
  if (call.observation.compiled.status != RunStatus::returned) return;
  // AOTInductor does not go through Dynamo, and cannot fall back to eager.
  call.dynamo_ran = call.backend == Backend::aoti || json.at("dynamo_ran");
  call.observation.backend_ran = call.backend == Backend::aoti || json.at("graphs") > 0;
  for (const Message& entry : json.at("unequal"))
    call.unequal[entry.at("tensor")] = {entry.at("count"), entry.at("places")};
  call.mismatch = read_mismatch(json);
  json.at("repeats").get_to(call.repeats);
  json.at("draws_anew").get_to(call.draws_anew);
  json.at("hit_limit").get_to(call.hit_limit);
}

Spreads read_spreads(const Message& json) {
  Spreads spreads{.unstable = json.at("unstable")};
  for (const Message& entry : json.at("spreads")) {
    Spread& spread = spreads.tensors[entry.at("tensor")];
    spread = {entry.at("distance").is_null() ? HUGE_VAL : entry.at("distance").get<double>(),
              entry.at("largest"), entry.at("overflows"), std::nullopt, entry.at("why")};
    if (!entry.at("unexplained").is_null()) spread.unexplained = entry.at("unexplained");
  }
  return spreads;
}

Inside read_inside(const Message& json) {
  Inside inside{json.value("problem", ""), json.value("pieces", 0),
                json.value("least_visible", 0.0)};
  if (const Message wrong = json.value("wrong", Message()); !wrong.is_null())
    inside.wrong = {wrong.at("element"), wrong.at("eager"), wrong.at("compiled")};
  inside.shows_in_the_call = json.value("shows", false);
  for (const Message& place : json.value("places", Message::array())) {
    inside.places.push_back({place.at("module"), place.at("file"), place.at("line"),
                             place.at("code"), place.at("function"), place.at("op"),
                             place.at("is_gradient")});
    for (const Message& script : place.at("scripts"))
      inside.places.back().scripts.push_back({script.at("source"), script.at("stands_alone")});
  }
  return inside;
}

Statistics read_statistics(const Message& json) {
  return {read_mismatch(json), json.value("is_steady", false), json.value("problem", "")};
}

}  // namespace viewfuzz
