// Judges the compiled calls of a user's script, as they are written.
#pragma once

#include "oracles/verdict.h"
#include "target/script_host.h"

namespace viewfuzz {

struct JudgedCall {
  std::int64_t line = 0;
  std::string device;
  std::string backend;
  bool tracked = false;
  std::int64_t ops = 0;
  std::vector<std::int64_t> lines;
  Naming naming;

  Verdict verdict;
  std::optional<Program> program;  // the call as eager ran it
  std::string uncaptured;          // or why there is none
  bool measured = false;           // some envelope was measured, and not derived by rule
  double widest = 0;               // of those, as a share of its tensor's largest element
};

JudgedCall judge_call(const ScriptCall& seen, const ScriptHost::Sampler& sample);

struct JudgedScript {
  std::vector<JudgedCall> calls;
  Verdict verdict;                 // of them all; a failure's `call` says which
  std::vector<std::string> notes;  // what a reader should know besides
};

// With a symptom, the script is stopped at the first call that shows it. A `backend` replaces the
// script's own.
JudgedScript judge_script(ScriptHost& host, const Script& script, const std::string& backend = "",
                          const std::string& symptom = "");

// Reads a .py file, or makes a script of a .pt2 file. Throws UserError.
Script load_script(const std::string& path);

// Whether a file is to be taken for one of those, and not for a program.
bool is_script(const std::string& path);

}  // namespace viewfuzz
