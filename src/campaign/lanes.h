// The lane processes. No database connection may be open while one starts: SQLite does not
// survive a fork.
#pragma once

#include <map>

#include "campaign/settings.h"

namespace viewfuzz {

class Lanes {
 public:
  Lanes(const CampaignSettings& settings, Id campaign, std::filesystem::path scratch)
      : settings_(settings), campaign_(campaign), scratch_(std::move(scratch)) {}
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  ~Lanes() { stop(); }

  bool empty() const { return running_.empty(); }

  // `gpu` is the UUID of the only one that the lane may see, or empty.
  void start_one(const std::string& gpu);

  struct Ended {
    pid_t pid;
    std::string gpu;
    std::string problem;  // empty if the lane finished its work or was told to stop
  };

  std::vector<Ended> reap();

  // Returns once all have ended, within a few seconds.
  void stop();

 private:
  std::filesystem::path note(pid_t pid) const;
  std::string problem_of(pid_t pid, int status) const;
  int lane_main(pid_t supervisor) const noexcept;

  const CampaignSettings& settings_;
  Id campaign_;
  std::filesystem::path scratch_;
  std::map<pid_t, std::string> running_;
};

}  // namespace viewfuzz
