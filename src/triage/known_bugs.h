// Bugs that people know of already, as witnesses. docs/triage.md has the file format.
#pragma once

#include <functional>

#include "finding/fingerprint.h"

namespace viewfuzz {

struct KnownBug {
  struct Witness {
    Program program;
    std::optional<Fingerprint> fingerprint;  // without one, the torch under test is measured
  };

  std::string title;
  std::string link;
  std::string note;
  bool report = false;   // a finding of it is new all the same
  bool generate = true;  // programs that could hit it are still run
  std::vector<Witness> witnesses;
};

using KnownBugs = std::vector<KnownBug>;

// `read` gives the text of a program file that a witness names. Throws UserError, naming the place.
KnownBugs known_bugs_from_json(std::string_view text,
                               const std::function<std::string(const std::string&)>& read);

// The inverse, with the programs written in.
std::string to_json(const KnownBugs& bugs);

// Those in corpus/bugs/, which is compiled into the binary.
KnownBugs shipped_known_bugs();

// Whether some value of the program depends on all the ops of a witness whose bug has `generate`
// off.
bool is_ruled_out(const KnownBugs& bugs, const Program& program);

}  // namespace viewfuzz
