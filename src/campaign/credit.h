// Learns which parts of programs, such as ops or forms of Python, take them to a change, and with
// which the change matters.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace viewfuzz {

class Credit {
 public:
  using Part = std::size_t;  // its place in a list of the caller's

  // `naming` says of each part how much the change names it.
  explicit Credit(std::vector<double> naming);

  // `differs` says whether the baseline generates other code, if that was looked at.
  void learn(const std::set<Part>& parts, double seconds, bool reaches,
             std::optional<bool> differs);

  struct Favour {
    double weight = 0;    // for drawing the part
    double sureness = 0;  // that a program should have it, whatever else it has
  };

  // For each part. Most weight goes to what gets there, so that each such part has about as much
  // time as the others. The rest is for parts that have hardly been tried.
  std::vector<Favour> favours() const;

 private:
  // Takes each part of a program to bring success by itself, with a chance of its own. So a part
  // that was only seen beside the true cause gets no credit.
  class Causes {
   public:
    void add(const std::set<Part>& parts, bool is_success);
    const std::map<Part, double>& chances() const { return chances_; }

   private:
    void estimate();

    std::deque<std::vector<Part>> successes_;
    std::map<Part, double> trials_;
    std::map<Part, double> chances_;
    double programs_ = 0;
    double background_ = 0.1;  // the chance of a program whatever its parts
  };

  struct Use {
    double programs = 0;
    double seconds = 0;
  };

  std::vector<double> naming_;
  std::vector<Use> uses_;
  Causes reaching_;
  Causes differing_;
};

}  // namespace viewfuzz
