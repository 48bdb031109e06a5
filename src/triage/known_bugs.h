// Bugs that people know of already, as data. docs/triage.md has the file format.
#pragma once

#include <map>

#include "triage/signature.h"

namespace viewfuzz {

// What a known bug is recognised by: a reduced program, and how it fails.
struct ReducedFailure {
  const Program& program;
  const Environment& environment;
  Kind kind = Kind::value;
  Stage stage = Stage::inductor;
  Traits traits;
  std::string detail;
  std::string symptom;
  std::string culprit;
};

struct KnownBug {
  // Every part that is given must hold.
  struct Match {
    std::set<std::string> kinds;  // one of these
    std::string stage;
    std::string device;
    std::optional<Traits> traits;  // these and no others
    bool other_ops = false;        // unless they are ops, as opposed to ways to compile
    std::set<DType> dtypes;        // an input or an argument has one of these
    std::string error;             // the message has this in it
    std::string raised_in;         // a function's name
    std::string culprit;
  };

  std::string title;
  std::string link;
  std::string note;
  std::string since;     // the first release that has it, if known
  std::string fixed_in;  // the first that does not
  bool report = false;   // a finding of it is new all the same
  bool generate = true;  // programs that could hit it are still run
  std::vector<Match> matches;
};

using KnownBugs = std::vector<KnownBug>;

// Throws UserError, naming the place.
KnownBugs known_bugs_from_json(std::string_view text);

// Those in corpus/known_bugs.json, which is compiled into the binary.
KnownBugs shipped_known_bugs();

// A file with one bug, which matches the sighting.
std::string known_bug_json(const ReducedFailure& reduced, const std::string& title,
                           const std::string& link);

const KnownBug* recognise(const KnownBugs& bugs, const ReducedFailure& reduced);

// Whether some value of the program depends on all that a bug with `generate` off is matched by.
bool is_ruled_out(const KnownBugs& bugs, const Program& program, const Environment& environment);

}  // namespace viewfuzz
