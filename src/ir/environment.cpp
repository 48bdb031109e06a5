#include "ir/environment.h"

#include <charconv>

#include "base/text.h"

namespace viewfuzz {

std::string settings_line(const Environment& environment) {
  return join(environment.settings, " ",
              [](const auto& setting) { return one_line(setting.first + '=' + setting.second); });
}

std::vector<std::int64_t> release_of(const std::string& version) {
  std::vector<std::int64_t> release;
  const char* end = version.data() + version.size();
  for (const char* at = version.data(); at < end; ++at) {
    std::int64_t number = 0;
    const auto [stop, error] = std::from_chars(at, end, number);
    if (error != std::errc{}) break;
    release.push_back(number);
    at = stop;
    if (*at != '.') break;
  }
  while (release.size() > 1 && release.back() == 0) release.pop_back();
  return release;
}

}  // namespace viewfuzz
