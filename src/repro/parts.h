// A repro needs only torch, so it carries a copy of each function of src/runtime that it uses. Its
// writer names those functions, and dependencies_of() adds all that they use in turn.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/text.h"

namespace viewfuzz {

// `from module import name`, or `import module` if the name is empty.
struct PythonImport {
  std::string module;
  std::string name;

  auto operator<=>(const PythonImport&) const = default;
};

// A top-level function, class or constant of src/runtime.
struct Part {
  std::string name;
  std::vector<std::string> needs;  // other parts
  std::vector<PythonImport> imports;
  std::string source;
};

// In an order in which Python can define them. cmake/list_parts.py makes this table.
std::vector<Part> runtime_parts();

// Python source, with the parts and standard modules that it uses. Nothing ever searches the text,
// so a user's script or error message in it cannot pull a part in.
struct Snippet {
  std::string text;
  std::set<std::string> parts;
  std::set<std::string> modules;

  void append(const Snippet& other);

  template <typename Text>
  void append(const Text& more) {
    text += cat(more);
  }
};

// A name to put into a snippet, which then depends on that part or module.
inline Snippet runtime_part(const std::string& name) { return {name, {name}, {}}; }
inline Snippet standard_module(const std::string& name) { return {name, {}, {name}}; }

// Like cat(), and the result has the dependencies of all pieces that are snippets.
template <typename... Pieces>
Snippet snippet(const Pieces&... pieces) {
  Snippet whole;
  (whole.append(pieces), ...);
  return whole;
}

// What a file needs besides a snippet, apart from `import torch`.
struct Dependencies {
  std::string imports;      // a line for each module
  std::string definitions;  // each after two empty lines
};

bool is_runtime_part(const std::string& name);

// Throws std::logic_error for a part that does not exist.
Dependencies dependencies_of(const Snippet& code);

}  // namespace viewfuzz
