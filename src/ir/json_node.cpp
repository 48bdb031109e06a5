#include "ir/json_node.h"

namespace viewfuzz {
namespace {

constexpr int kMaxDepth = 16;

}  // namespace

OrderedJson parse_json(std::string_view text) {
  try {
    return OrderedJson::parse(
        text, [](int depth, OrderedJson::parse_event_t /*event*/, OrderedJson& /*value*/) {
          if (depth > kMaxDepth)
            throw InvalidProgram(cat("the JSON is nested more than ", kMaxDepth, " deep"));
          return true;
        });
  } catch (const OrderedJson::exception& error) {
    const std::string_view message = error.what();
    throw InvalidProgram(cat("not JSON: ", one_line(message.substr(message.find("] ") + 2))));
  }
}

std::int64_t read_int(const Node& node) {
  if (!node->is_number_integer() || (node->is_number_unsigned() && node->get<std::int64_t>() < 0)) {
    node.fail("must be a 64-bit integer");
  }
  return node->get<std::int64_t>();
}

std::string read_string(const Node& node) {
  if (!node->is_string()) node.fail("must be a string");
  return node->get<std::string>();
}

DType read_dtype(const Node& node) {
  const std::optional<DType> dtype = dtype_named(read_string(node));
  if (!dtype) {
    node.fail(cat("must be one of ", join(all_dtypes(), ", ", [](auto& d) { return d.name; })));
  }
  return *dtype;
}

bool read_flag(const Node& node, const char* key) {
  if (!node->contains(key)) return false;
  if (!node[key]->is_boolean()) node[key].fail("must be true or false");
  return node[key]->get<bool>();
}

}  // namespace viewfuzz
