// Reading what a script's process says of a call.
#pragma once

#include <nlohmann/json.hpp>

#include "target/script_call.h"

namespace viewfuzz {

// All of these throw nlohmann::json::exception for a malformed message.

// What is known of a call before it runs compiled, and what both sides left.
ScriptCall read_script_call(const nlohmann::json& json);
void read_results(const nlohmann::json& json, ScriptCall& call);

Spreads read_spreads(const nlohmann::json& json);
Inside read_inside(const nlohmann::json& json);
Statistics read_statistics(const nlohmann::json& json);

}  // namespace viewfuzz
