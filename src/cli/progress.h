// A campaign's progress on standard error: a live line in a terminal, a line now and then in a log.
#pragma once

#include <set>

#include "base/process.h"
#include "store/store.h"

namespace viewfuzz {

class Progress {
 public:
  Progress();

  // Announces findings that are new since the last call, and refreshes the line.
  void update(const Store& store, Id campaign);

  // Prints a line that stays.
  void say(const std::string& text);

  // Removes the live line.
  void clear();

  double seconds() const { return Seconds(Clock::now() - start_).count(); }

 private:
  bool terminal_;
  bool line_shown_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_logged_ = start_;
  std::set<Id> announced_;
};

}  // namespace viewfuzz
