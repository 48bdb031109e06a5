#include "base/json_node.h"

#include "base/limits.h"

namespace viewfuzz {
namespace {

// Where the string that starts at `start` ends.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  for (std::size_t end = text.find('"', start + 1); end != std::string_view::npos;
       end = text.find('"', end + 1)) {
    const std::size_t backslashes = end - 1 - text.find_last_not_of('\\', end - 1);
    if (backslashes % 2 == 0) return end;
  }
  return text.size();
}

// Parsing takes far more time and memory than this does. What is malformed is left to the parser.
void check_extent(std::string_view text) {
  std::vector<std::int64_t> keys{0};  // of the document, and of each list and object that is open
  std::int64_t values = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c <= ' ') continue;
    if (c == '"') at = end_of_string(text, at);
    if (c == '[' || c == '{') keys.push_back(0);
    if ((c == ']' || c == '}') && keys.size() > 1) keys.pop_back();
    if (std::ssize(keys) > kMaxJsonDepth + 1)
      throw InvalidProgram(cat("the JSON is nested more than ", kMaxJsonDepth, " deep"));
    if (c == ':' && ++keys.back() > kMaxJsonKeys)
      throw InvalidProgram(cat("an object in the JSON has more than ", kMaxJsonKeys, " keys"));
    if ((c == ',' || c == '[' || c == '{') && ++values > kMaxJsonValues) {
      throw InvalidProgram(cat("the JSON has more than ", kMaxJsonValues,
                               R"( values. Large buffers are written as "hex")"));
    }
  }
}

}  // namespace

OrderedJson parse_json(std::string_view text) {
  check_extent(text);
  try {
    return OrderedJson::parse(text);
  } catch (const OrderedJson::exception& error) {
    const std::string_view message = error.what();
    throw InvalidProgram(cat("not JSON: ", one_line(message.substr(message.find("] ") + 2))));
  }
}

std::int64_t read_int(const JsonNode& node) {
  if (!node->is_number_integer() || (node->is_number_unsigned() && node->get<std::int64_t>() < 0)) {
    node.fail("must be a 64-bit integer");
  }
  return node->get<std::int64_t>();
}

std::string read_string(const JsonNode& node) {
  if (!node->is_string()) node.fail("must be a string");
  return node->get<std::string>();
}

bool read_flag(const JsonNode& node, const char* key) {
  if (!node->contains(key)) return false;
  if (!node[key]->is_boolean()) node[key].fail("must be true or false");
  return node[key]->get<bool>();
}

}  // namespace viewfuzz
