// libFuzzer harnesses for the parsers. scripts/fuzz-parsers builds and runs them, one at a time:
// `--parser=NAME` picks it. Bad input may throw the parser's own error, and do nothing else.
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "ir/json.h"
#include "ops/validate.h"
#include "python/render.h"
#include "target/protocol.h"
#include "triage/known_bugs.h"

namespace viewfuzz {

// The real build compiles these in.
std::map<std::string, std::string> form_files() {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator("src/ir/forms"))
    files[entry.path().filename()] = cat(std::ifstream(entry.path()).rdbuf());
  return files;
}

namespace {

void fuzz_program(const std::string& text) {
  std::string written;
  try {
    const Program program = program_from_json(text);
    written = to_json(program);
    render_function(program);
  } catch (const InvalidProgram&) {
    return;
  }
  if (to_json(program_from_json(written)) != written) std::abort();
}

void fuzz_reply(const std::string& text) {
  try {
    parse_reply(text);
  } catch (const ProtocolError&) {
    // It may be the answer to a greeting.
  }
  try {
    parse_environment(text, {});
  } catch (const ProtocolError&) {
    // As it should.
  } catch (const UserError&) {
    // The worker says that it is unusable.
  }
}

void fuzz_known_bugs(const std::string& text) {
  try {
    known_bugs_from_json(text, [](const std::string& name) { return name; });
  } catch (const InvalidProgram&) {
    // As it should.
  }
}

void (*chosen_parser)(const std::string&) = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const std::string_view word : std::span(*argv, *argc)) {
    if (word == "--parser=program") chosen_parser = fuzz_program;
    if (word == "--parser=reply") chosen_parser = fuzz_reply;
    if (word == "--parser=known-bugs") chosen_parser = fuzz_known_bugs;
  }
  if (chosen_parser == nullptr) std::abort();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_parser({data, data + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)

}  // namespace viewfuzz
