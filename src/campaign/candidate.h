// A program that a lane is to run, with how the search came by it.
#pragma once

#include "campaign/bandit.h"
#include "finding/records.h"
#include "ir/program.h"
#include "triage/known_bugs.h"

namespace viewfuzz {

// How a program is made when there is no change to aim at.
enum class Strategy : std::uint8_t { plain, featured, python, mutation };

struct Candidate {
  enum class Source : std::uint8_t { generator, mutation, survey, stored, more_data };
  std::int64_t index = 0;
  Program program;
  Source source = Source::generator;
  Id entry = 0;  // in the corpus, if it is there and has not run in this environment
  const KnownBug* witness_of = nullptr;
  std::vector<std::pair<Bandit*, std::size_t>> bandit_choices;
  std::optional<Strategy> strategy;  // if the portfolio chose it
  bool has_added_calls = false;      // which no earlier torch has run
  double seconds = 0;                // that it took to judge
};

}  // namespace viewfuzz
