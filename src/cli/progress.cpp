#include "cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "reports/text.h"

namespace viewfuzz {
namespace {

// A log gets its lines further apart as the run goes on.
constexpr Seconds kLogOften{30};
constexpr Seconds kLogSeldom{300};
constexpr double kLinesAtFirst = 10;

}  // namespace

Progress::Progress() : terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::update(const Store& store, Id campaign) {
  std::size_t open = 0;
  for (const Finding& finding : store.findings(campaign)) {
    if (announced_.insert(finding.id).second) say("found " + finding_line(finding));
    open += is_open(finding) ? 1 : 0;
  }
  const std::string line = progress_line(seconds(), store.totals(campaign), open);
  if (terminal_) {
    std::cerr << '\r' + line + "\033[K";
    line_shown_ = true;
  } else if (Clock::now() - last_logged_ >=
             std::clamp(Seconds(seconds() / kLinesAtFirst), kLogOften, kLogSeldom)) {
    say(line);
    last_logged_ = Clock::now();
  }
}

void Progress::say(const std::string& text) {
  clear();
  std::cerr << text + '\n';
}

void Progress::clear() {
  if (line_shown_) std::cerr << "\r\033[K";
  line_shown_ = false;
}

}  // namespace viewfuzz
