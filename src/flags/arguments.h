// The command line of one command. Only arguments.cpp sees Boost.Program_options.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/process.h"

namespace viewfuzz {

struct Flag {
  std::string name;   // "output,o" also gives -o
  std::string value;  // how the help names its value; empty for a switch
  std::string help;
  std::vector<std::string> choices;  // values for a shell to complete

  std::string long_name() const { return name.substr(0, name.find(',')); }
};

using Flags = std::vector<Flag>;

// Every accessor throws UserError, naming the flag, for a value that it cannot read.
class Arguments {
 public:
  Arguments(const std::vector<std::string>& words, const Flags& flags);

  bool has(const std::string& flag) const { return values_.contains(flag); }
  std::string text(const std::string& flag, const std::string& otherwise) const;
  std::vector<std::string> all(const std::string& flag) const;  // for one that may be repeated
  std::optional<std::int64_t> integer(
      const std::string& flag, std::int64_t least,
      std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;

  // "90s", "10m", "1.5h"; a bare number is seconds.
  std::optional<Seconds> duration(const std::string& flag) const;

  const std::vector<std::string>& operands() const { return operands_; }

  // These values count for the flags that the command line does not have.
  using Values = std::map<std::string, std::vector<std::string>>;
  void add_defaults(Values defaults) { values_.merge(defaults); }

 private:
  Values values_;
  std::vector<std::string> operands_;
};

std::string describe_flags(const Flags& flags);

// The `key = value` lines of an INI file, in order. A key in a section is "section.key".
std::vector<std::pair<std::string, std::string>> parse_ini(const std::string& text);

// " Did you mean --time?" if one of the names is close to the word, and otherwise empty.
std::string suggestion(std::string_view word, const std::vector<std::string>& names);

// The whole text as a decimal integer, if it is one.
std::optional<std::int64_t> parse_integer(std::string_view text);

}  // namespace viewfuzz
