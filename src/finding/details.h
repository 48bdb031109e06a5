// What a reader is shown of a finding besides its program: the results side by side, where the
// tensors lie in memory, and what in the compiler is to blame. Any part may be empty.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ir/compiler.h"

namespace viewfuzz {

struct FindingDetails {
  // One real number of the tensor that is wrong.
  struct Element {
    std::string where;  // "[1, 0]", "[2].imag", or "" for a 0-dim tensor
    std::string eager;
    std::string compiled;
    std::string allowed;   // "5.0", "4.99 to 5.01" or "anything"
    std::string baseline;  // the program's result in float64, where that has a meaning
    bool wrong = false;    // the compiled value is not allowed
  };

  // A tensor's bytes after the call. Tensors of one block are near enough to be drawn on one line.
  struct Placement {
    std::string name;  // "x", "output 1"
    std::string type;  // "float32[2, 3]"
    std::int64_t block = 0;
    std::vector<std::pair<std::int64_t, std::int64_t>> spans;  // [first, end), within the block
  };

  std::string subject;            // "x after the call: float32[5]"
  std::vector<Element> elements;  // all of them, or a stretch around the first wrong one
  std::int64_t wrong = 0;         // in the whole tensor
  std::int64_t total = 0;

  std::vector<Placement> eager_memory;
  std::vector<Placement> compiled_memory;

  // For each backend from "eager" up, "agrees" or what differs.
  std::vector<std::pair<Backend, std::string>> backends;

  std::optional<CompilerStep> culprit;
  std::string workaround;      // Python that makes the bug vanish
  std::string curing_options;  // those in it, as a dict; they are not stored
  std::string code;            // the Triton or C++ that Inductor generated, in its Python wrapper

  // The other forms of its repro; see repro/short_repro.h. The first has been run.
  std::string short_repro;
  std::string test_repro;

  std::vector<std::string> changed_lines;  // that a regression passes through, with their places
  std::vector<std::string> resembles;      // titles of bugs that it may be, and was not shown to be
};

inline const std::string& shortest_repro(const std::string& strict, const FindingDetails& details) {
  return details.short_repro.empty() ? strict : details.short_repro;
}

inline bool is_blamed_on(const FindingDetails& details, CompilerStep::Kind kind) {
  return details.culprit && details.culprit->kind == kind;
}

}  // namespace viewfuzz
