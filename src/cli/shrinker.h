// From a failure in a user's file to a few ops, with the stage, the pass and the known bug behind
// it.
#pragma once

#include "cli/file_judge.h"
#include "script/reduce_script.h"
#include "triage/known_bugs.h"
#include "triage/triage.h"

namespace viewfuzz {

struct Shrunk {
  Triage triage;
  Finding finding;
  std::optional<SourcePlace> place;  // of the piece of a model that it was made from
};

class Shrinker {
 public:
  struct Options {
    Seconds budget{};
    std::optional<FileComparison> regression;  // which is then held on to
    std::function<void(std::int64_t ops)> on_progress = [](std::int64_t /*ops*/) {};
  };

  Shrinker(const Arguments& arguments, FileJudge& file_judge, Options options);

  // Both give nothing if no program shows the failure in a fresh process. An interruption gives the
  // best so far.
  std::optional<Shrunk> shrink_program(const Program& program, const Failure& failure);
  std::optional<Shrunk> shrink_call(const JudgedScript& judged, const Failure& failure);

  // The environment in which a script's call ran.
  Environment environment_of(const JudgedCall& call);

  Seconds time_left() const { return deadline_ - Clock::now(); }

  // After shrink_call() has given nothing: why, and any piece of the model that fails by itself.
  std::string why_not;
  std::optional<ReducedScript> failing_piece;

 private:
  std::optional<Shrunk> shrink(Target& target, Target* baseline,
                               const std::vector<Program>& programs, const Failure& failure);
  std::optional<Shrunk> shrink_capture(const JudgedScript& judged, const Failure& failure);
  std::optional<Shrunk> shrink_a_piece(const JudgedCall& call);
  void look_up_known_bug(Target& target, Shrunk& shrunk) const;

  const Arguments& arguments_;
  FileJudge& file_judge_;
  Options options_;
  KnownBugs known_bugs_;
  Clock::time_point deadline_;
};

}  // namespace viewfuzz
