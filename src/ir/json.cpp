#include "ir/json.h"

#include <array>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/json_node.h"
#include "ir/limits.h"
#include "ir/phrases.h"
#include "numeric/number.h"

namespace viewfuzz {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::int64_t kMaxListedElements = 64;
constexpr std::array<std::string_view, 3> kShapesNames{"fixed", "automatic", "dynamic"};
constexpr std::array<std::pair<const char*, bool Input::*>, 4> kInputFlags{
    {{"conj", &Input::conj},
     {"neg", &Input::neg},
     {"requires_grad", &Input::requires_grad},
     {"quantized", &Input::quantized}}};

// Writing.

Json write_float(double value) {
  return std::isfinite(value) ? Json(value) : Json(spell_number(value, DType::float64));
}

struct ArgWriter {
  Json operator()(None /*none*/) const { return nullptr; }
  Json operator()(Ref ref) const { return cat(is_input(ref) ? 'x' : 't', ref.index); }
  Json operator()(const std::vector<Ref>& refs) const {
    Json list = Json::array();
    for (const Ref ref : refs) list.push_back((*this)(ref));
    return list;
  }
  Json operator()(bool value) const { return value; }
  Json operator()(std::int64_t value) const { return value; }
  Json operator()(double value) const {
    return std::isfinite(value) ? Json(value) : Json{{"float", write_float(value)}};
  }
  Json operator()(std::complex<double> z) const {
    return {{"complex", Json::array({write_float(z.real()), write_float(z.imag())})}};
  }
  Json operator()(const Shape& shape) const { return shape; }
  Json operator()(DType dtype) const { return {{"dtype", name_of(dtype)}}; }
  Json operator()(const std::string& text) const { return {{"text", text}}; }
  Json operator()(const Size& size) const {
    if (!size.of) return size.plus;
    return {{"size", (*this)(*size.of)},
            {"dim", size.dim},
            {"divisor", size.divisor},
            {"plus", size.plus}};
  }
  Json operator()(const std::vector<double>& numbers) const {
    Json list = Json::array();
    for (const double number : numbers) list.push_back(write_float(number));
    return {{"floats", list}};
  }
  Json operator()(const Indices& indices) const {
    Json list = Json::array();
    for (const std::optional<Ref>& index : indices)
      list.push_back(index ? (*this)(*index) : Json());
    return {{"indices", list}};
  }
  Json operator()(const Sizes& sizes) const {
    Json list = Json::array();
    for (const Size& size : sizes) list.push_back((*this)(size));
    return list;
  }
};

Json write_buffer(const Buffer& whole) {
  const Buffer buffer = repeated_part(whole);
  const DType part = part_of(buffer.dtype);
  Json values = Json::array();
  bool listed = numel(buffer) <= kMaxListedElements;
  for (std::size_t i = 0; listed && i < buffer.data.size() / size_of(part); ++i) {
    const Real value = decode(bits_at(buffer.data.data(), i, part), part);
    listed = !std::isnan(value) &&
             (is_float(part) || value <= (is_bool(part) ? 1 : highest(DType::int64)));
    values.push_back(is_float(part) ? write_float(static_cast<double>(value))
                                    : Json(static_cast<std::int64_t>(value)));
  }
  Json out{{"dtype", name_of(buffer.dtype)},
           {listed ? "values" : "hex", listed ? values : Json(to_hex(buffer.data))}};
  if (numel(buffer) < numel(whole)) out["elements"] = numel(whole);
  return out;
}

Json write_call(const Call& call) {
  Json out{{"buffers", Json::array()}, {"inputs", Json::array()}};
  for (const Buffer& buffer : call.buffers) out["buffers"].push_back(write_buffer(buffer));
  for (const Input& input : call.inputs) {
    const Layout& layout = input.layout;
    out["inputs"].push_back({{"buffer", input.buffer},
                             {"dtype", name_of(layout.dtype)},
                             {"shape", layout.shape},
                             {"strides", layout.strides},
                             {"offset", layout.offset}});
    for (const auto& [key, flag] : kInputFlags) {
      if (input.*flag) out["inputs"].back()[key] = true;
    }
  }
  if (!call.values.empty()) out["values"] = call.values;
  if (!call.mode.empty()) out["mode"] = call.mode;
  if (call.passes_others) out["passes_others"] = true;
  return out;
}

Json write_recorded(const RecordedTensor& tensor) {
  Json out{
      {"shape", tensor.shape}, {"strides", tensor.strides}, {"data", write_buffer(tensor.data)}};
  if (!tensor.errors.data.empty()) out["errors"] = write_buffer(tensor.errors);
  return out;
}

Json write_user_call(const UserCall& call) {
  Json out{{"module", call.module},
           {"function", call.function},
           {"keywords", call.keywords},
           {"operands", Json::array()}};
  for (const auto& [before, after, any_strides] : call.operands) {
    out["operands"].push_back({{"before", write_recorded(before)}, {"any_strides", any_strides}});
    if (after) out["operands"].back()["after"] = write_recorded(*after);
  }
  if (call.result) out["result"] = write_recorded(*call.result);
  if (call.several) out["several"] = true;
  return out;
}

Json write_twin(const Op::Twin& twin) {
  return {{"position", twin.position}, {"arg", std::visit(ArgWriter{}, twin.arg)}};
}

int oldest_format_for(const Program& program) {
  const auto has_values = [](const Call& call) {
    return !call.values.empty() || call.passes_others;
  };
  if (has_python(program) || std::ranges::any_of(program.calls, has_values)) return 4;
  if (has_user_op(program) || has_real_sizes(program)) return 3;
  return has_pass_through(program) || !program.compile.settings.empty() ? 2 : 1;
}

// Reading.

DType read_dtype(const JsonNode& node) {
  const std::optional<DType> dtype = dtype_named(read_string(node));
  if (!dtype) {
    node.fail(cat("must be one of ", join(all_dtypes(), ", ", [](auto& d) { return d.name; })));
  }
  return *dtype;
}

double read_float(const JsonNode& node) {
  if (node->is_number()) return node->get<double>();
  const std::string word = node->is_string() ? read_string(node) : "";
  if (word != "inf" && word != "-inf" && word != "nan") {
    node.fail(R"(must be a number, "inf", "-inf" or "nan")");
  }
  return std::stod(word);
}

Ref read_ref(const JsonNode& node) {
  const std::string name = read_string(node);
  const char* end = name.data() + name.size();
  std::size_t index = 0;
  if (name.size() >= 2 && (name[0] == 'x' || name[0] == 't')) {
    const auto [stop, error] = std::from_chars(name.data() + 1, end, index);
    if (stop == end && error == std::errc{})
      return name[0] == 'x' ? input_ref(index) : op_ref(index);
  }
  node.fail(R"(must name an input, like "x0", or an op's result, like "t0")");
}

std::int64_t read_int_or(const JsonNode& node, const char* key, std::int64_t otherwise) {
  return node->contains(key) ? read_int(node[key]) : otherwise;
}

Size read_size(const JsonNode& node) {
  if (!node->is_object()) return {.plus = read_int(node)};
  node.allow_keys({"size", "dim", "divisor", "plus"});
  const Size size{read_ref(node["size"]), read_int(node["dim"]), read_int_or(node, "divisor", 1),
                  read_int_or(node, "plus", 0)};
  if (size.divisor < 1) node["divisor"].fail("must be at least 1");
  if (size.plus < -kMaxElements || size.plus > kMaxElements) node["plus"].fail("is too large");
  return size;
}

Arg read_arg(const JsonNode& node) {
  if (node->is_null()) return None{};
  if (node->is_boolean()) return node->get<bool>();
  if (node->is_number_float()) return node->get<double>();
  if (node->is_number()) return read_int(node);
  if (node->is_string()) return read_ref(node);
  if (node->is_array()) {
    if (!node->empty() && node->front().is_string()) return node.list(read_ref);
    const auto is_size = [](const Json& item) { return item.is_object(); };
    if (std::any_of(node->begin(), node->end(), is_size)) return node.list(read_size);
    return node.list(read_int);
  }
  if (node->contains("size")) return read_size(node);
  node.allow_keys({"dtype", "float", "complex", "text", "floats", "indices"});
  if (node->contains("floats")) return node["floats"].list(read_float);
  if (node->contains("indices")) {
    return node["indices"].list([](const JsonNode& item) {
      return item->is_null() ? std::nullopt : std::optional(read_ref(item));
    });
  }
  if (node->contains("text")) return read_string(node["text"]);
  if (node->contains("float")) return read_float(node["float"]);
  if (!node->contains("complex")) return read_dtype(node["dtype"]);
  const std::vector<double> parts = node["complex"].list(read_float);
  if (parts.size() != 2) node["complex"].fail("must hold two numbers");
  return std::complex<double>(parts[0], parts[1]);
}

std::map<std::string, std::string> read_strings(const JsonNode& node) {
  if (!node->is_object()) node.fail("must be an object");
  std::map<std::string, std::string> strings;
  for (const auto& item : node->items())
    strings[item.key()] = read_string(node[item.key().c_str()]);
  return strings;
}

Op::Twin read_twin(const JsonNode& node) {
  node.allow_keys({"position", "arg"});
  return {static_cast<std::size_t>(read_int(node["position"])), read_arg(node["arg"])};
}

Phrase read_phrase(const JsonNode& node) {
  node.allow_keys({"first", "ops", "forms"});
  const auto read_count = [&](const char* key) {
    const std::int64_t count = read_int_or(node, key, 0);
    if (count < 0 || count > kMaxOps) node[key].fail(cat("must be from 0 to ", kMaxOps));
    return static_cast<std::size_t>(count);
  };
  return {node["forms"].list(read_string), read_count("first"), read_count("ops")};
}

Compile read_compile(const JsonNode& node) {
  node.allow_keys({"shapes", "switches", "disk_cache", "settings", "real_sizes"});
  Compile compile{.disk_cache = read_flag(node, "disk_cache")};
  if (node->contains("shapes")) {
    const auto* name =
        std::find(kShapesNames.begin(), kShapesNames.end(), read_string(node["shapes"]));
    if (name == kShapesNames.end())
      node["shapes"].fail("must be one of " + join(kShapesNames, ", "));
    compile.shapes = static_cast<Shapes>(name - kShapesNames.begin());
  }
  if (node->contains("switches")) {
    for (const std::string& name : node["switches"].list(read_string))
      compile.switches.insert(name);
  }
  if (node->contains("settings")) compile.settings = read_strings(node["settings"]);
  if (node->contains("real_sizes")) {
    node["real_sizes"].list([&](const JsonNode& item) {
      Shape pair = item.list(read_int);
      if (pair.size() != 2 || !compile.real_sizes.emplace(pair[0], pair[1]).second)
        item.fail("must be a size that no other entry has, and the real size that it stands for");
      return pair;
    });
  }
  return compile;
}

// `bytes` counts the data of all buffers so far, since a few words can stand for megabytes.
Buffer read_buffer(const JsonNode& node, std::int64_t& bytes) {
  node.allow_keys({"dtype", "values", "hex", "elements"});
  Buffer buffer{read_dtype(node["dtype"]), {}};
  const DType part = part_of(buffer.dtype);
  if (node->contains("hex")) {
    if (node->contains("values")) node.fail(R"(has both "values" and "hex")");
    try {
      buffer.data = from_hex(read_string(node["hex"]));
    } catch (const std::invalid_argument& error) {
      node["hex"].fail(cat("has ", error.what()));
    }
  } else {
    const auto read_bits = [part](const JsonNode& item) {
      if (is_float(part)) return encode(read_float(item), part);
      const auto value =
          static_cast<Real>(item->is_boolean() ? std::int64_t{item->get<bool>()} : read_int(item));
      if (value < lowest(part) || value > highest(part))
        item.fail(cat("does not fit ", name_of(part)));
      return encode(value, part);
    };
    for (const std::uint64_t bits : node["values"].list(read_bits))
      append_bits(buffer.data, bits, part);
  }
  const std::int64_t elements = read_int_or(node, "elements", numel(buffer));
  if (elements > kMaxElements) node.fail(cat("has more than ", kMaxElements, " elements"));
  check_input_bytes(bytes += std::max<std::int64_t>(elements, 0) * size_of(buffer.dtype));
  if (!node->contains("elements")) return buffer;
  if (numel(buffer) == 0 || elements < numel(buffer))
    node["elements"].fail("repeats the data, which must be neither empty nor longer");
  return repeated(buffer, elements);
}

RecordedTensor read_recorded(const JsonNode& node, std::int64_t& bytes) {
  node.allow_keys({"shape", "strides", "data", "errors"});
  return {node["shape"].list(read_int), node["strides"].list(read_int),
          read_buffer(node["data"], bytes),
          node->contains("errors") ? read_buffer(node["errors"], bytes) : Buffer{}};
}

UserCall read_user_call(const JsonNode& node, std::int64_t& bytes) {
  node.allow_keys({"module", "function", "keywords", "operands", "result", "several"});
  const auto read_if_there = [&](const JsonNode& parent, const char* key) {
    return parent->contains(key) ? std::optional(read_recorded(parent[key], bytes)) : std::nullopt;
  };
  const auto read_operand = [&](const JsonNode& item) {
    item.allow_keys({"before", "after", "any_strides"});
    return UserCall::Operand{read_recorded(item["before"], bytes), read_if_there(item, "after"),
                             read_flag(item, "any_strides")};
  };
  return {read_string(node["module"]),        read_string(node["function"]),
          node["keywords"].list(read_string), node["operands"].list(read_operand),
          read_if_there(node, "result"),      read_flag(node, "several")};
}

Op read_op(const JsonNode& node, std::int64_t& bytes) {
  node.allow_keys({"op", "args", "pick", "graph_break", "twin", "pass_through", "user", "passed"});
  Op op{read_string(node["op"]), node["args"].list(read_arg), read_int_or(node, "pick", 0),
        read_flag(node, "graph_break")};
  if (node->contains("twin")) op.twin = read_twin(node["twin"]);
  if (node->contains("passed")) op.passed = read_twin(node["passed"]);
  if (node->contains("pass_through")) {
    const JsonNode details = node["pass_through"];
    details.allow_keys({"keywords", "several"});
    op.pass_through = {details->contains("keywords") ? details["keywords"].list(read_string)
                                                     : std::vector<std::string>{},
                       read_flag(details, "several")};
  }
  if (node->contains("user")) op.user = read_user_call(node["user"], bytes);
  return op;
}

Call read_call(const JsonNode& node, std::int64_t& bytes) {
  node.allow_keys({"buffers", "inputs", "values", "mode", "passes_others"});
  Call call{node["buffers"].list([&](const JsonNode& item) { return read_buffer(item, bytes); }),
            {}};
  call.inputs = node["inputs"].list([&](const JsonNode& item) {
    item.allow_keys({"buffer", "dtype", "shape", "strides", "offset", "conj", "neg",
                     "requires_grad", "quantized"});
    const auto buffer = static_cast<std::size_t>(read_int(item["buffer"]));
    if (buffer >= call.buffers.size()) item["buffer"].fail("names a buffer that does not exist");
    Layout layout = contiguous_layout(
        item->contains("dtype") ? read_dtype(item["dtype"]) : call.buffers[buffer].dtype,
        item["shape"].list(read_int));
    if (item->contains("strides")) layout.strides = item["strides"].list(read_int);
    if (item->contains("offset")) layout.offset = read_int(item["offset"]);
    Input input{buffer, layout};
    for (const auto& [key, flag] : kInputFlags) input.*flag = read_flag(item, key);
    return input;
  });
  if (node->contains("values")) call.values = read_strings(node["values"]);
  if (node->contains("mode")) call.mode = read_string(node["mode"]);
  call.passes_others = read_flag(node, "passes_others");
  return call;
}

}  // namespace

std::string to_json(const Program& program) {
  Json out{{"format", oldest_format_for(program)},
           {"ops", Json::array()},
           {"outputs", ArgWriter{}(program.outputs)},
           {"calls", Json::array()}};
  for (const Op& op : program.ops) {
    Json entry{{"op", op.schema}, {"args", Json::array()}};
    for (const Arg& arg : op.args) entry["args"].push_back(std::visit(ArgWriter{}, arg));
    if (op.pick != 0) entry["pick"] = op.pick;
    if (op.graph_break) entry["graph_break"] = true;
    if (op.twin) entry["twin"] = write_twin(*op.twin);
    if (op.passed) entry["passed"] = write_twin(*op.passed);
    if (op.pass_through)
      entry["pass_through"] = {{"keywords", op.pass_through->keywords},
                               {"several", op.pass_through->several}};
    if (op.user) entry["user"] = write_user_call(*op.user);
    out["ops"].push_back(std::move(entry));
  }
  for (const Call& call : program.calls) out["calls"].push_back(write_call(call));
  for (const auto& [forms, first, ops] : program.python)
    out["python"].push_back({{"first", first}, {"ops", ops}, {"forms", forms}});
  if (const Compile& compile = program.compile; compile != Compile{}) {
    out["compile"] = {{"shapes", kShapesNames.at(static_cast<std::size_t>(compile.shapes))},
                      {"switches", compile.switches},
                      {"disk_cache", compile.disk_cache}};
    if (!compile.settings.empty()) out["compile"]["settings"] = compile.settings;
    for (const auto& [small, real] : compile.real_sizes)
      out["compile"]["real_sizes"].push_back(Shape{small, real});
  }
  return out.dump();
}

Program parse_program(std::string_view text) {
  const Json json = parse_json(text);
  const JsonNode root(json, "");
  if (const std::int64_t format = read_int(root["format"]); format < 1 || format > kProgramFormat) {
    throw InvalidProgram(cat("the program is in format ", format,
                             ", and this viewfuzz reads up to format ", kProgramFormat,
                             format > kProgramFormat ? ". Upgrade viewfuzz" : ""));
  }
  root.allow_keys({"format", "comment", "ops", "outputs", "calls", "compile", "python"});
  std::int64_t bytes = 0;
  Program program{root["ops"].list([&](const JsonNode& item) { return read_op(item, bytes); }),
                  root["outputs"].list(read_ref),
                  root["calls"].list([&](const JsonNode& item) { return read_call(item, bytes); })};
  if (root->contains("compile")) program.compile = read_compile(root["compile"]);
  if (root->contains("python")) program.python = root["python"].list(read_phrase);
  return program;
}

Op op_from_json(std::string_view text) {
  const Json json = parse_json(text);
  std::int64_t bytes = 0;
  return read_op({json, "the op"}, bytes);
}

Args args_from_json(std::string_view text) {
  const Json json = parse_json(text);
  return JsonNode(json, "args").list(read_arg);
}

}  // namespace viewfuzz
