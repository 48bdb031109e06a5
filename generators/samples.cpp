#include "generators/samples.h"

#include <sstream>

#include "base/json_node.h"
#include "ir/json.h"

namespace viewfuzz {

std::map<std::string, std::string> sample_files();  // from CMake's embed_files()

namespace {

SampleTensor read_sample_tensor(const JsonNode& node) {
  SampleTensor tensor{node["shape"].list(read_int)};
  if (node->contains("dtype")) tensor.dtype = dtype_named(read_string(node["dtype"])).value();
  if (node->contains("values")) {
    tensor.values = node["values"].list(read_int);
  } else {
    const Shape range = node["range"].list(read_int);
    tensor.low = static_cast<Real>(range.at(0));
    tensor.high = static_cast<Real>(range.at(1));
  }
  return tensor;
}

OpSample read_sample(const JsonNode& node) {
  using enum DType;
  static const std::map<std::string, std::set<DType>> kinds{
      {"float", {float32, float64}},
      {"half", {float16, bfloat16}},
      {"integer", {uint8, int8, int16, int32, int64}},
      {"complex", {complex64}},
      {"bool", {boolean}}};
  OpSample sample{{read_string(node["op"]), args_from_json(node["args"]->dump())},
                  node["tensors"].list(read_sample_tensor)};
  sample.op.pass_through = {
      node->contains("keywords") ? node["keywords"].list(read_string) : std::vector<std::string>{},
      read_flag(node, "several")};
  for (const std::string& kind : node["kinds"].list(read_string))
    sample.dtypes.insert(kinds.at(kind).begin(), kinds.at(kind).end());
  return sample;
}

}  // namespace

const std::map<std::string, std::vector<OpSample>, std::less<>>& samples() {
  static const auto all = [] {
    std::map<std::string, std::vector<OpSample>, std::less<>> by_name;
    std::istringstream lines(sample_files().at("samples.jsonl"));
    for (std::string line; std::getline(lines, line);) {
      const OrderedJson json = parse_json(line);
      OpSample sample = read_sample({json, "a sample"});
      by_name[std::string(base_name(sample.op.schema))].push_back(std::move(sample));
    }
    return by_name;
  }();
  return all;
}

}  // namespace viewfuzz
