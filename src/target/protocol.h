// The messages between a lane and its worker, each one line of JSON.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "ir/environment.h"
#include "ir/program.h"
#include "ir/run_options.h"
#include "target/observation.h"

namespace viewfuzz {

// The worker broke the protocol. That is a failure of our harness, never a finding.
struct ProtocolError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string greeting(const Environment& wanted, const std::filesystem::path& cache);

// Throws UserError if the worker says that it cannot work.
Environment parse_environment(const std::string& line, const Environment& wanted);

// From the same answer: environment variables that spare a script some of its start-up.
std::map<std::string, std::string> parse_script_variables(const std::string& line);

// Whether the worker hands the program straight to AOTAutograd and Inductor.
bool skips_dynamo(const Program& program, const RunOptions& run_options);

std::string run_request(std::span<const Program* const> programs, const RunOptions& run_options);

// The worker tells of each step of a request.
struct Reply {
  enum class Step : std::uint8_t {
    begins,    // work on a side of `program`
    eager,     // that side's result
    builds,    // work for all programs
    compiled,  // that side's result
    ends,
  };
  SideResult side;
  int graphs = 0;
  int cache_hits = 0;
  std::string code;
  std::vector<CompilerStep> steps;
  bool entered_aot_autograd = false;
  Features features;
  Markers markers;
  std::uint32_t code_digest = 0;
  std::vector<Excerpt> excerpts;
  Step step = Step::ends;
  std::size_t program = 0;
};

Reply parse_reply(const std::string& line);

// Whether a graph was compiled, and came from no cache unless the program asks for one.
bool backend_ran(const Reply& reply, const Program& program, const RunOptions& run_options);

}  // namespace viewfuzz
