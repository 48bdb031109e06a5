// What experiments have shown of a reduced program's bug. Two programs are taken to have one bug
// only if their fingerprints agree; triage/identity.h has the rule.
#pragma once

#include <optional>
#include <set>

#include "base/json_node.h"
#include "ir/compile_traits.h"
#include "ir/compiler.h"
#include "oracles/kind.h"

namespace viewfuzz {

// An edit that may make a bug vanish, and so tells what the bug needs.
enum class Cure : std::uint8_t {
  dense_inputs,     // each input is contiguous, in a storage of its own
  moderate_data,    // no element is huge, tiny, infinite or NaN
  unsigned_data,    // none is negative
  whole_data,       // every float is a whole number
  other_constants,  // no operand is the number 0 or 1
  plain_dtypes,     // float32, int32 and complex64 stand for narrower and wider ones
  graph_breaks,     // each op is compiled by itself
};

inline constexpr std::array<std::string_view, 7> kCureNames{
    "dense inputs",    "moderate data", "unsigned data", "whole data",
    "other constants", "plain dtypes",  "graph breaks"};

inline std::string_view name_of(Cure cure) { return kCureNames.at(static_cast<std::size_t>(cure)); }

struct Fingerprint {
  std::string symptom;
  std::string effect;  // "alias high with an input", "raises in lowering.py:cat"
  Severity severity = Severity::high;
  bool message_tells = false;  // it is an error whose message and place say whose fault it is
  Stage stage = Stage::inductor;

  Traits ops;    // the roles of those that the reducer could not replace by `+ 1` or a plain view
  Traits needs;  // the compile options and the kinds of input that it could not do without

  bool is_measured = false;  // the rest is known
  std::set<Cure> cures;
  std::optional<CompilerStep> step;  // leaving it out is a cure
  Category dtype = Category::floating;
  std::set<Category> spared;  // with inputs of these, the program is right

  // Of a regression.
  std::string baseline;          // the hash of its sources
  std::string changed_function;  // the only one that the program passes through, if there is one

  bool operator==(const Fingerprint&) const = default;
};

// A small program that shows a bug. The bug is live on a torch if the program fails there.
struct Witness {
  Program program;
  Fingerprint fingerprint;
};

OrderedJson fingerprint_json(const Fingerprint& fingerprint);

// Throws UserError, naming the place.
Fingerprint read_fingerprint(const JsonNode& node);

// The same as one line. Findings that share one are one finding, in any database.
std::string signature_of(const Fingerprint& fingerprint);

}  // namespace viewfuzz
