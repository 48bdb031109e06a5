#include "cli/config.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostConfigBytes = std::size_t{1} << 20U;

// Refuses what the parser would read as something else than was meant.
std::string checked_text(std::string text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.size() > kMostConfigBytes) throw UserError("it is larger than the limit of 1 MiB.");
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find('\0') != std::string::npos) throw UserError("it is not text in UTF-8.");
  std::replace(text.begin(), text.end(), '\r', '\n');
  for (const std::string& line : split_lines(text)) {
    const std::size_t hash = line.find('#');
    if (hash != std::string::npos && hash > 0 && line[hash - 1] != ' ' && line[hash - 1] != '\t')
      throw UserError(cat("# starts a comment, so it cannot be part of \"", one_line(line), "\"."));
  }
  return text;
}

std::string unquoted(const std::string& key, const std::string& value) {
  if (!value.starts_with('"') && !value.starts_with('\'')) return value;
  if (value.size() < 2 || value.back() != value.front())
    throw UserError(cat("the value of ", key, " opens a quote that it does not close."));
  return value.substr(1, value.size() - 2);
}

// Of one command, or of all.
Flags flags_in(const std::string& section) {
  Flags flags;
  std::vector<std::string> names;
  for (const CliCommand& command : cli_commands()) {
    names.push_back(command.name);
    if (!section.empty() && section != command.name) continue;
    for (const Flags& group : command.flags) flags.insert(flags.end(), group.begin(), group.end());
  }
  if (!section.empty() && std::ranges::count(names, section) == 0)
    throw UserError(cat('[', one_line(section), "] is no command.", suggestion(section, names)));
  return flags;
}

Arguments::Values values_for(const std::string& text, const CliCommand& command) {
  Arguments::Values general;
  Arguments::Values own;
  const Flags wanted = flags_in(command.name);
  for (const auto& [key, written] : parse_ini(text)) {
    const std::size_t dot = key.find('.');
    const std::string section = dot == std::string::npos ? "" : key.substr(0, dot);
    const std::string name = key.substr(dot + 1);
    const Flags flags = flags_in(section);
    const auto flag = std::ranges::find(flags, name, &Flag::long_name);
    if (flag == flags.end()) {
      std::vector<std::string> names(flags.size());
      std::ranges::transform(flags, names.begin(), &Flag::long_name);
      throw UserError(cat(section.empty() ? "no command has the" : section + " has no", " flag \"",
                          one_line(name), "\".", suggestion(name, names)));
    }
    std::string value = unquoted(name, written);
    if (flag->value.empty())
      std::ranges::transform(value, value.begin(), [](unsigned char c) { return std::tolower(c); });
    if (flag->value.empty() && value != "true" && value != "false")
      throw UserError(cat(name, " is true or false, not \"", one_line(value), "\"."));
    if (value.empty()) throw UserError(cat(name, " has no value."));
    if (section == command.name || section.empty())
      (section.empty() ? general : own)[name].push_back(value);
  }
  own.merge(general);
  std::erase_if(own, [&](const auto& entry) {
    const auto flag = std::ranges::find(wanted, entry.first, &Flag::long_name);
    return flag == wanted.end() || (flag->value.empty() && entry.second.back() == "false");
  });
  return own;
}

}  // namespace

Arguments::Values read_config(const std::string& path, const CliCommand& command) {
  std::string text = read_file(path);
  try {
    return values_for(checked_text(std::move(text)), command);
  } catch (const UserError& error) {
    throw UserError(cat("the config file `", path, "`: ", error.what()));
  }
}

}  // namespace viewfuzz
