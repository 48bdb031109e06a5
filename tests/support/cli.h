// Runs the real binary, in a folder of the test's own.
#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/process.h"
#include "base/scratch.h"
#include "tests/support/paths.h"
#include "tests/support/programs.h"

namespace viewfuzz {

struct Ran {
  int code = 0;
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

class CliTest : public testing::Test {
 protected:
  CliTest();

  Ran run(std::vector<std::string> command) const;
  Ran viewfuzz(std::vector<std::string> words) const;

  // Runs a script with the Python under test.
  Ran python(const std::string& script, const std::string& flag = "") const;

  std::string path(const std::string& name) const { return folder_.path() / name; }
  std::string save(const std::string& name, const Program& program) const;

  std::map<std::string, std::string> variables;

 private:
  ScratchFolder folder_;
};

}  // namespace viewfuzz
