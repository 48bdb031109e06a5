// Reading JSON that people write, with errors that name the place. All of them are InvalidProgram.
#pragma once

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace viewfuzz {

using OrderedJson = nlohmann::ordered_json;

OrderedJson parse_json(std::string_view text);

// A JSON value that knows where in the document it is, so that errors can say so.
class JsonNode {
 public:
  JsonNode(const OrderedJson& json, std::string path) : json_(json), path_(std::move(path)) {}

  const OrderedJson* operator->() const { return &json_; }

  [[noreturn]] void fail(const std::string& problem) const {
    throw InvalidProgram(cat(path_.empty() ? "the document" : path_, ' ', problem));
  }

  // A misspelt optional key would otherwise be ignored.
  void allow_keys(std::initializer_list<std::string_view> keys) const {
    if (!json_.is_object()) fail("must be an object");
    for (const auto& item : json_.items()) {
      if (std::find(keys.begin(), keys.end(), item.key()) == keys.end()) {
        fail(
            cat("has the unknown key \"", one_line(item.key()), "\"; it takes ", join(keys, ", ")));
      }
    }
  }

  JsonNode operator[](const char* key) const {
    if (!json_.contains(key)) fail(cat("has no \"", key, '"'));
    return {json_[key], cat(path_, path_.empty() ? "" : ".", key)};
  }

  template <typename Read>
  auto list(Read read) const {
    if (!json_.is_array()) fail("must be a list");
    std::vector<decltype(read(*this))> items;
    for (const OrderedJson& item : json_)
      items.push_back(read({item, cat(path_, '[', items.size(), ']')}));
    return items;
  }

 private:
  const OrderedJson& json_;
  std::string path_;
};

std::int64_t read_int(const JsonNode& node);
std::string read_string(const JsonNode& node);

// False if the key is missing.
bool read_flag(const JsonNode& node, const char* key);

}  // namespace viewfuzz
