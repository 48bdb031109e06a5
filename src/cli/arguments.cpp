#include "cli/arguments.h"

#include <boost/program_options.hpp>
#include <charconv>

#include "ir/error.h"
#include "ir/text.h"

namespace viewfuzz {
namespace {

namespace po = boost::program_options;

constexpr unsigned kHelpWidth = 100;
constexpr Seconds kLongestDuration{366 * 24 * 3600};

po::options_description options_for(const Flags& flags) {
  po::options_description options(kHelpWidth);
  for (const Flag& flag : flags) {
    if (flag.value.empty()) {
      options.add_options()(flag.name.c_str(), flag.help.c_str());
    } else {
      options.add_options()(flag.name.c_str(), po::value<std::string>()->value_name(flag.value),
                            flag.help.c_str());
    }
  }
  return options;
}

}  // namespace

Arguments::Arguments(const std::vector<std::string>& words, const Flags& flags) {
  const po::options_description options = options_for(flags);
  try {
    // Without abbreviations, a new flag can never break a script.
    const int style =
        po::command_line_style::default_style ^ po::command_line_style::allow_guessing;
    for (const po::option& option :
         po::command_line_parser(words).options(options).style(style).run().options) {
      const std::string value = option.value.empty() ? "" : option.value.front();
      if (option.position_key >= 0) {
        operands_.push_back(value);
      } else {
        values_[option.string_key].push_back(value);
      }
    }
  } catch (const po::error& error) {
    throw UserError(cat(error.what(), ". --help lists the flags."));
  }
}

std::string Arguments::text(const std::string& flag, const std::string& otherwise) const {
  // The last one wins, so that wrappers can set defaults.
  return has(flag) ? values_.at(flag).back() : otherwise;
}

std::vector<std::string> Arguments::all(const std::string& flag) const {
  return has(flag) ? values_.at(flag) : std::vector<std::string>{};
}

std::optional<std::int64_t> Arguments::integer(const std::string& flag, std::int64_t least,
                                               std::int64_t most) const {
  if (!has(flag)) return std::nullopt;
  const std::optional<std::int64_t> value = parse_integer(values_.at(flag).back());
  if (!value || *value < least || *value > most) {
    throw UserError(cat("--", flag, " needs a whole number from ", least, " to ", most, ", not \"",
                        one_line(values_.at(flag).back()), "\"."));
  }
  return value;
}

std::optional<Seconds> Arguments::duration(const std::string& flag) const {
  if (!has(flag)) return std::nullopt;
  static const std::map<std::string_view, double> units{{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const std::string& text = values_.at(flag).back();
  double amount = 0;
  const auto unit = units.find(std::from_chars(text.data(), text.data() + text.size(), amount).ptr);
  if (unit == units.end() || !(amount > 0) || Seconds(amount * unit->second) > kLongestDuration) {
    throw UserError(cat("--", flag, " needs a time like 90s, 10m or 8h, up to a year, not \"",
                        one_line(text), "\"."));
  }
  return Seconds(amount * unit->second);
}

std::string describe_flags(const Flags& flags) { return cat(options_for(flags)); }

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace viewfuzz
