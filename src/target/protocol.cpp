#include "target/protocol.h"

#include <nlohmann/json.hpp>

#include "ir/error.h"
#include "ir/python.h"

namespace viewfuzz {
namespace {

using Json = nlohmann::json;

template <typename Read>
auto parse(const std::string& line, Read read) {
  try {
    return read(Json::parse(line));
  } catch (const Json::exception& error) {
    throw ProtocolError(cat("the worker's reply is malformed: ", error.what()));
  } catch (const std::invalid_argument& error) {
    throw ProtocolError(cat("the worker's data has ", error.what()));
  }
}

SeenTensor read_tensor(const Json& json, bool with_data) {
  SeenTensor tensor{
      json.at("dtype"), {}, json.at("address"), from_hex(json.at("data").get<std::string>())};
  const std::optional<DType> dtype = dtype_named(tensor.dtype);
  tensor.layout = {dtype.value_or(DType::uint8), json.at("shape"), json.at("strides"), 0};
  if (tensor.layout.shape.size() != tensor.layout.strides.size() ||
      (with_data && dtype &&
       std::ssize(tensor.data) != numel(tensor.layout.shape) * size_of(*dtype))) {
    throw ProtocolError("the worker described a tensor that contradicts itself");
  }
  return tensor;
}

SeenCall read_call(const Json& json) {
  SeenCall call;
  for (const Json& input : json.at("inputs")) call.inputs.push_back(read_tensor(input, false));
  for (const Json& output : json.at("outputs")) call.outputs.push_back(read_tensor(output, true));
  for (const Json& buffer : json.at("buffers"))
    call.buffers.push_back(from_hex(buffer.get<std::string>()));
  return call;
}

}  // namespace

std::string greeting(const Environment& wanted, const std::filesystem::path& cache) {
  return Json{{"device", wanted.device},
              {"backend", wanted.backend},
              {"backend_path", wanted.backend_path},
              {"cache", cache.string()}}
      .dump();
}

Environment parse_environment(const std::string& line, const Environment& wanted) {
  return parse(line, [&](const Json& json) {
    if (json.contains("unusable")) throw UserError(json.at("unusable").get<std::string>());
    return Environment{json.at("python"),       json.at("device"),         wanted.backend,
                       json.at("backend_path"), json.at("python_version"), json.at("torch"),
                       json.at("triton"),       json.at("device_name"),    json.at("vector_isa"),
                       json.at("conda")};
  });
}

std::string run_request(const Program& program, const std::string& backend, bool plant_fault) {
  return Json{{"source", render_function(program) + render_calls(program)},
              {"backend", backend},
              {"plant_fault", plant_fault}}
      .dump();
}

Reply parse_reply(const std::string& line) {
  return parse(line, [](const Json& json) {
    Reply reply;
    for (const Json& call : json.at("calls")) reply.side.calls.push_back(read_call(call));
    if (json.contains("error")) {
      const Json& error = json.at("error");
      reply.side.fate = json.at("poisoned").get<bool>() ? Fate::died : Fate::raised;
      reply.side.error = {error.at("outer_type"), error.at("type"), error.at("message"),
                          error.at("frames"), error.at("traceback")};
    }
    reply.backend_ran = json.value("graphs", 0) > 0 && json.value("cache_hits", 0) == 0;
    return reply;
  });
}

}  // namespace viewfuzz
