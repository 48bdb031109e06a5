// The ways in which a search makes a program. Equal streams give equal programs.
#pragma once

#include <functional>

#include "campaign/candidate.h"
#include "generators/options.h"

namespace viewfuzz {

struct ProgramMaker {
  ProgramMaker(std::uint64_t first_seed, GeneratorOptions options, const Environment& target);

  // Whether the user has chosen no profile and no filter. One that they chose stays as it is.
  bool is_unrestricted() const { return generator.name() == GeneratorOptions{}.name(); }

  bool can_run(const Program& program) const;

  Program plain(std::uint64_t stream) const;
  Program with_python(std::uint64_t stream) const;

  // With a profile, an op or a switch that the bandits choose.
  Candidate featured(Random& random, std::int64_t index, std::uint64_t stream);

  // The child of what libFuzzer picks. A `swept_share` of them are sweeps of an op that has paid.
  std::optional<Program> mutant(Random& random, double swept_share = 0) const;

  std::uint64_t seed;
  GeneratorOptions generator;
  Bandit profile_bandit;  // over profiles()
  Bandit op_bandit;       // over op_table()
  Bandit switch_bandit;   // over switches()

  // If this is set, each program is the most promising of several variants.
  std::function<double(const Program&)> promise;

 private:
  Program generate(std::uint64_t stream, const GeneratorOptions& options) const;
};

std::size_t place_in_table(const Op& op);

}  // namespace viewfuzz
