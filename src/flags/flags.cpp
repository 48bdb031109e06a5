#include "flags/flags.h"

#include <sched.h>

#include <random>
#include <regex>

#include "base/error.h"
#include "base/files.h"
#include "generators/generator.h"
#include "generators/samples.h"

namespace viewfuzz {
namespace {

std::set<std::string> names_in(const Arguments& arguments, const std::string& flag,
                               const std::set<std::string>& known) {
  std::set<std::string> names;
  std::istringstream list(arguments.has(flag) ? arguments.text(flag, "") + ',' : "");
  for (std::string name; std::getline(list, name, ',');) {
    name.erase(0, name.find_first_not_of(' '));
    if (!known.contains(name))
      throw UserError(cat("--", flag, " does not know \"", one_line(name),
                          "\". Choose from: ", join(known, ", ")));
    names.insert(name);
  }
  return names;
}

}  // namespace

Flags json_flag() { return {{"json", "", "print one JSON document"}}; }

Flags database_flag() { return {{"db", "FILE", "the database (default: viewfuzz.db)"}}; }

std::filesystem::path database_path(const Arguments& arguments) {
  return arguments.text("db", "viewfuzz.db");
}

std::optional<Id> parse_finding_id(std::string_view text) {
  return parse_integer(text.substr(text.starts_with('#') ? 1 : 0));
}

Id finding_operand(const Arguments& arguments, std::size_t index) {
  const std::string& text = arguments.operands().at(index);
  if (const std::optional<Id> id = parse_finding_id(text)) return *id;
  throw UserError(
      cat('"', one_line(text), "\" is not a finding's number. `viewfuzz list` shows them."));
}

Flags generator_flags() {
  std::vector<std::string> names;
  for (const Profile& profile : profiles()) names.emplace_back(profile.name);
  return {
      {"seed", "N", "the same seed gives the same programs (default: random)"},
      {"profile", "NAME", "what to aim at: " + join(names, ", "), names},
      {"ops", "NAMES", "use only these ops, as in view,add_,sum; `generate --list-ops` names them"},
      {"skip-ops", "NAMES", "leave these ops out"},
      {"dtypes", "NAMES", "use only these dtypes, as in float16,uint8"},
      {"skip-dtypes", "NAMES", "leave these dtypes out"}};
}

std::int64_t seed_of(const Arguments& arguments) {
  return arguments.integer("seed", 0).value_or(std::random_device()() % 1'000'000'000);
}

GeneratorOptions generator_options_of(const Arguments& arguments) {
  std::set<std::string> ops;
  std::set<std::string> dtypes;
  for (const OpInfo& op : op_table()) ops.emplace(op_name(op));
  for (const auto& [name, some] : samples()) ops.insert(name);
  for (const DTypeInfo& dtype : all_dtypes()) dtypes.emplace(dtype.name);
  GeneratorOptions generator{
      profile_named(arguments.text("profile", "default")),
      {names_in(arguments, "ops", ops), names_in(arguments, "skip-ops", ops)},
      {names_in(arguments, "dtypes", dtypes), names_in(arguments, "skip-dtypes", dtypes)}};
  const bool filters = arguments.has("ops") || arguments.has("skip-ops") ||
                       arguments.has("dtypes") || arguments.has("skip-dtypes");
  if (arguments.has("subclass") && (filters || arguments.has("profile"))) {
    throw UserError("--subclass has programs of its own, and takes no profile or filter.");
  }
  if (filters) {
    // Fails now if it has to, and not in every lane. Autograd must not start before lanes are
    // forked.
    GeneratorOptions forward = generator;
    forward.profile.shares.backward = 0;
    if (forward.profile.scale == Scale::huge)
      forward.target = GeneratorOptions::assumed_target("cuda");
    generate_program(0, 0, forward);
  }
  return generator;
}

Flags jobs_flag() {
  return {{"jobs", "N", "how many workers run at once (default: one for each core)"}};
}

int jobs_of(const Arguments& arguments) {
  constexpr int most = 1024;
  cpu_set_t cores;
  const int usable = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return static_cast<int>(arguments.integer("jobs", 1, most).value_or(usable));
}

Flags known_flag() { return {{"known", "FILE", "a known-bugs file of your own; may be repeated"}}; }

KnownBugs known_bugs_of(const Arguments& arguments) {
  KnownBugs bugs;
  const auto add = [&](const KnownBugs& more) {
    bugs.insert(bugs.end(), more.begin(), more.end());
  };
  for (const std::string& path : arguments.all("known")) {
    try {
      add(known_bugs_from_json(read_file(path), [&](const std::string& name) {
        return read_file(std::filesystem::path(path).parent_path() / name);
      }));
    } catch (const InvalidProgram& error) {
      throw UserError(cat("the known-bugs file `", path, "`: ", error.what()));
    }
  }
  if (!arguments.has("from-scratch")) add(shipped_known_bugs());
  return bugs;
}

std::string shell_word(const std::string& text) {
  static const std::regex plain(R"([\w./+,:=@-]+)");
  return std::regex_match(text, plain)
             ? text
             : cat('\'', std::regex_replace(text, std::regex("'"), R"('\'')"), '\'');
}

}  // namespace viewfuzz
