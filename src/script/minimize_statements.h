// Makes a short repro from a script's own statements, if its captured program loses the bug.
#pragma once

#include "script/reduce_script.h"

namespace viewfuzz {

struct StatementOptions {
  std::string symptom;
  Environment wanted;
  Environment found;                    // as the failing call has it
  std::optional<Environment> baseline;  // if the failure is a regression
  bool overrules = false;               // the wanted backend replaces the script's own
  Seconds timeout{};
  Seconds budget{};
  std::size_t jobs = 1;
  std::chrono::system_clock::time_point started;  // before the script first ran
  std::function<void(std::int64_t ops)> on_progress;
  std::function<void(const std::string& line)> say;
};

// None of its text holds a home path or a token.
struct MinimizedScript {
  std::string source;
  std::string repro;  // the strict form, if it works
  Failure failure;
  Stage stage = Stage::inductor;
  std::int64_t ops = 0;
  std::string short_repro;  // if there is one
};

// Every edited version runs in a sandbox, and without one nothing is edited. `host` runs only the
// script as it is. An interruption gives the best so far.
MinimizedScript minimize_statements(ReducedScript original, ScriptHost& host,
                                    const StatementOptions& options);

}  // namespace viewfuzz
