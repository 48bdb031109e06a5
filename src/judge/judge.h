// Judges a program: the reference, then the target, then the oracles.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <span>

#include "oracles/verdict.h"
#include "target/target.h"

namespace viewfuzz {

// A bad program or a failure of our harness is an outcome, not an exception.
Verdict judge(Target& target, const Program& program, const RunOptions& run_options);

inline Verdict judge(Target& target, const Program& program) {
  return judge(target, program, target.environment().backend);
}

// The same, but tried again if the machine was at fault.
Verdict judge_firmly(Target& target, const Program& program, const RunOptions& run_options);

// The same for several valid programs, which the target may run together. `added` has further calls
// for each, if for any; see oracles/added_calls.h. A program gains those that its failure needs.
std::vector<Verdict> judge_all(Target& target, std::vector<Program>& programs,
                               const RunOptions& run_options,
                               std::span<const std::vector<Call>> added = {});

// With a baseline, a Judge sees only regressions.
struct AgainstBaseline {
  Target* baseline = nullptr;
  bool with_more_severe = false;  // a wrong result counts although the baseline raises
};

// Triage asks many questions about one failure. This answers each only once, and counts the
// compiles.
class Judge {
 public:
  // With `shortcuts` its verdicts only screen; see RunOptions.
  explicit Judge(Target& target, bool shortcuts = false, AgainstBaseline against = {})
      : target_(target), shortcuts_(shortcuts), against_(against) {}

  const AgainstBaseline& against() const { return against_; }
  Target& target() const { return target_; }
  std::int64_t compiles() const { return compiles_; }

  // Whether the machine failed any run, as for lack of memory. A failure that did not come back may
  // then still be there.
  bool was_disturbed() const { return was_disturbed_; }

  // The exit code of a script in a fresh process, on the target or the baseline.
  int run_script(Target& side, const std::string& script);

  const Verdict& verdict(const Program& program, const RunOptions& run_options) {
    return verdict(target_, program, run_options);
  }

  // The program's failure with this symptom, if it has one. aot_eager shows nothing about a
  // user's backend that does not use AOTAutograd.
  std::optional<Failure> shows(const Program& program, const RunOptions& run_options,
                               const std::string& symptom);

  // Whether the program runs to its end, and without the symptom.
  bool is_cured(const Program& program, const RunOptions& run_options, const std::string& symptom);

  // Judges the programs on all of the target's workers at once, so that their verdicts are at hand.
  void prepare(std::span<const Program> programs, const RunOptions& run_options);

 private:
  const Verdict& verdict(Target& slot, const Program& program, const RunOptions& run_options);
  void keep_regressions(const Program& program, RunOptions run_options, Verdict& verdict);

  Target& target_;
  bool shortcuts_;
  AgainstBaseline against_;
  std::mutex baseline_mutex_;
  std::mutex mutex_;
  std::map<std::uint64_t, Verdict> verdicts_;
  std::int64_t compiles_ = 0;
  std::atomic<bool> was_disturbed_ = false;
  std::optional<bool> enters_aot_autograd_;
};

}  // namespace viewfuzz
