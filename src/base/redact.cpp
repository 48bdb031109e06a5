#include "base/redact.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>

#include "base/text.h"

namespace viewfuzz {
namespace {

// Shorter values are too common to be looked for.
constexpr std::size_t kShortestSecret = 8;

// std::regex recurses for each character of a match, so every repetition has a limit.
constexpr const char* kSecretName =
    R"((?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|secret|private)_?key))";

bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '.';
}

std::string without_private_keys(std::string text) {
  constexpr std::string_view mark = "PRIVATE KEY-----";
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
    at += mark.size();
    const std::size_t end = text.find("-----END", at);
    if (end == std::string::npos) break;
    text.replace(at, end - at, kRedacted);
    at = std::min(text.size() - 1, text.find(mark, at)) + 1;
  }
  return text;
}

std::string without_secret_variables(std::string text) {
  static const std::regex name(cat(kSecretName, "|_KEY$"), std::regex::icase);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const std::size_t equals = variable.find('=');
    const std::string value = variable.substr(equals + 1);
    if (value.size() < kShortestSecret || value.starts_with('/') ||
        !std::regex_search(variable.substr(0, equals), name))
      continue;
    for (std::size_t at = text.find(value); at != std::string::npos;
         at = text.find(value, at + kRedacted.size()))
      text.replace(at, value.size(), kRedacted);
  }
  return text;
}

}  // namespace

std::string without_home(const std::string& text, std::string_view home) {
  std::string result = text;
  const char* variable = std::getenv("HOME");
  std::string own = variable == nullptr ? "" : variable;
  while (own.ends_with('/')) own.pop_back();
  for (std::size_t at = own.size() > 1 ? result.find(own) : std::string::npos;
       at != std::string::npos; at = result.find(own, at + 1)) {
    const std::size_t end = at + own.size();
    if ((at == 0 || !is_in_name(result[at - 1])) &&
        (end == result.size() || !is_in_name(result[end])))
      result.replace(at, own.size(), home);
  }
  static const std::regex others(R"((^|[^\w.~>-])/(?:(?:home|Users)/[\w.@-]{1,64}|root(?=/)))");
  return std::regex_replace(result, others, cat("$1", home));
}

std::string without_secrets(const std::string& text) {
  // In each, the first group is what stays.
  static const std::array<std::regex, 5> patterns{
      std::regex(
          R"(()\b(?:hf_|gh[pousr]_|github_pat_|glpat-|sk-|xox[a-z]-|AIza|pypi-|wandb_v1_)[\w-]{20,400})"),
      std::regex(R"(()\b(?:A[KS]IA[A-Z0-9]{16}\b|eyJ[\w-]{8,400}\.[\w-]{8,2000}\.[\w-]{8,700}))"),
      std::regex(R"((://)[^\s/@'"]{1,300}(?=@))"),
      std::regex(
          R"((\bBearer |[?&][\w-]{0,30}(?:token|key|sig|signature|credential|secret)=)[\w.~+/%=-]{8,2000})",
          std::regex::icase),
      std::regex(
          cat('(', kSecretName, R"((?:['"]\]?)? ?[=:,] ?[bfr]?['"])[^\s'"<\[{\\]{4,2000}(?=['"]))"),
          std::regex::icase)};
  std::string result = without_secret_variables(without_private_keys(text));
  for (const std::regex& pattern : patterns)
    result = std::regex_replace(result, pattern, cat("$1", kRedacted));
  return result;
}

std::string without_keys(const std::string& source) {
  // One long word, in which letters and digits alternate as they do in no name.
  static const std::regex key(
      R"((['"])(?=(?:[A-Za-z+/_-]{0,40}\d{1,20}[A-Za-z]){3})[\w+/=-]{20,2000}(?=['"]))");
  return std::regex_replace(without_secrets(source), key, cat("$1", kRedacted));
}

std::string publishable(const std::string& text) {
  static const std::regex search_path(R"(sys\.path\.append\(("~[^\n]{0,2000}")\))");
  return std::regex_replace(without_home(without_secrets(text)), search_path,
                            "sys.path.append(os.path.expanduser($1))");
}

}  // namespace viewfuzz
