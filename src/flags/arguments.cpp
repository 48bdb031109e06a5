#include "flags/arguments.h"

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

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

// Swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> d(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      d[i][j] = i == 0 || j == 0 ? i + j
                                 : std::min({d[i - 1][j] + 1, d[i][j - 1] + 1,
                                             d[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
    }
  }
  return d.back().back();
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
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    for (const Flag& flag : flags) names.push_back("--" + flag.long_name());
    const std::string word = error.get_option_name();
    throw UserError(cat(one_line(error.what()), '.',
                        suggestion(word.substr(0, word.find('=')), names),
                        " --help lists the flags."));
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

std::vector<std::pair<std::string, std::string>> parse_ini(const std::string& text) {
  std::istringstream lines(text);
  std::vector<std::pair<std::string, std::string>> entries;
  try {
    const po::options_description none;
    for (const po::option& option : po::parse_config_file(lines, none, true).options)
      entries.emplace_back(option.string_key, option.value.at(0));
  } catch (const po::error& error) {
    throw UserError(
        cat(one_line(error.what()), ". A line is `flag = value`, `[command]` or a # comment."));
  }
  return entries;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& names) {
  constexpr std::size_t longest = 40;
  constexpr std::size_t short_word = 7;
  constexpr std::size_t least_prefix = 4;
  if (word.size() > longest) return "";
  const auto distance = [&](const std::string& name) {
    const bool is_abbreviation = word.size() >= least_prefix && name.starts_with(word);
    return is_abbreviation ? 1 : edit_distance(word, name);
  };
  const auto best = std::ranges::min_element(names, {}, distance);
  const bool is_close =
      best != names.end() && distance(*best) <= (word.size() < short_word ? 1 : 2);
  return is_close ? cat(" Did you mean ", *best, '?') : "";
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace viewfuzz
