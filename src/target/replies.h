// Reading the parts that the messages of both kinds of worker are made of.
#pragma once

#include <nlohmann/json.hpp>

#include "target/protocol.h"

namespace viewfuzz {

// Hands the line to `read` as JSON, and turns what goes wrong into a ProtocolError.
template <typename Read>
auto parse_message(const std::string& line, Read read) {
  try {
    return read(nlohmann::json::parse(line));
  } catch (const nlohmann::json::exception& error) {
    throw ProtocolError(cat("the worker's reply is malformed: ", error.what()));
  } catch (const std::invalid_argument& error) {
    throw ProtocolError(cat("the worker's data has ", error.what()));
  }
}

Layout read_layout(const nlohmann::json& json);
Raised read_error(const nlohmann::json& json);
Reply read_reply(const nlohmann::json& json, bool with_data = true);

}  // namespace viewfuzz
