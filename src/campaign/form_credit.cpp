#include "campaign/form_credit.h"

#include <cmath>

#include "ir/phrases.h"

namespace viewfuzz {
namespace {

// Each part starts with so many programs that it did not get there.
constexpr double kDoubt = 1.5;
constexpr double kFirstChance = 0.1;

// A program has a dozen parts with a small chance, and together they would outweigh the cause.
constexpr double kSharpness = 3;

constexpr double kWeightOfDiffering = 4;

// A part has half of its weight left after programs with it have taken so long.
constexpr double kSecondsToHalve = 3;

// A part that the change names is tried about so often, and any other once.
constexpr double kTriesOfANamedPart = 8;
constexpr double kSurenessOfTheUntried = 0.3;
constexpr double kWeightOfNaming = 100;

// Parts to explore have this weight beside the causes', and at least as much as a doubtful cause.
constexpr double kExploringShare = 0.5;
constexpr double kLeastExploring = 0.03;

// Beyond this many, successes tell nothing new, and each estimate goes through all of them.
constexpr std::size_t kMostSuccesses = 1500;

template <typename Weights>
double sum_of(const Weights& weights) {
  double sum = 0;
  for (const auto& [part, weight] : weights) sum += weight;
  return sum;
}

// The forms that read the variable of which this is a value.
const std::vector<const Form*>& readers_of(const std::string* value) {
  static const auto readers = [] {
    std::map<const std::string*, std::vector<const Form*>> found;
    for (const Variable& variable : variables()) {
      const std::string word = first_word(variable);
      std::vector<const Form*> forms;
      for (const std::string& type : form_types()) {
        for (const Form& form : forms_of(type)) {
          if (form.words.contains(word)) forms.push_back(&form);
        }
      }
      for (const std::string& one : variable.values) found[&one] = forms;
    }
    return found;
  }();
  return readers.at(value);
}

}  // namespace

void FormCredit::Causes::add(std::vector<Part> parts, bool is_success) {
  if (successes_.size() == kMostSuccesses) return;
  ++programs_;
  for (const Part& part : parts) ++trials_[part];
  if (is_success) {
    for (const Part& part : parts) chances_.try_emplace(part, kFirstChance);
    successes_.push_back(std::move(parts));
  }
  // That is after each program at first, and ever less often.
  if (static_cast<std::size_t>(programs_) % (1 + successes_.size() / 30) == 0) estimate();
}

// One step of expectation maximization for a noisy OR.
void FormCredit::Causes::estimate() {
  std::map<Part, double> credits;
  double unexplained = 0;
  for (const std::vector<Part>& parts : successes_) {
    double failing = 1 - background_;
    for (const Part& part : parts) failing *= 1 - chances_.at(part);
    for (const Part& part : parts) credits[part] += chances_.at(part) / (1 - failing);
    unexplained += background_ / (1 - failing);
  }
  // A chance that has fallen to nothing could never rise again.
  constexpr double least = 0.002;
  for (auto& [part, chance] : chances_)
    chance = std::max(least, credits.at(part) / (trials_.at(part) + kDoubt));
  background_ = std::max(least, unexplained / (programs_ + kDoubt));
}

FormCredit::FormCredit(const Words& words) {
  PythonFavours named = named_by(words);
  for (const std::string& type : form_types()) {
    for (const Form& form : forms_of(type)) naming_[&form] = named.forms[&form];
  }
  for (const Variable& variable : variables()) {
    for (const std::string& value : variable.values) {
      if (variable.values.size() > 1) naming_[&value] = named.values[&value];
    }
  }
}

void FormCredit::learn(const Program& program, double seconds, bool reaches,
                       std::optional<bool> differs) {
  const std::vector<const Form*> forms = forms_in(program);
  std::set<Part> distinct(forms.begin(), forms.end());
  for (const Variable* variable : needed_by(program).variables) {
    const auto value = std::ranges::find(variable->values, value_in(program.calls[0], *variable));
    if (value != variable->values.end() && variable->values.size() > 1) distinct.insert(&*value);
  }
  const std::vector<Part> parts(distinct.begin(), distinct.end());
  for (const Part& part : parts) {
    ++uses_[part].programs;
    uses_[part].seconds += seconds;
  }
  reaching_.add(parts, reaches);
  if (differs) differing_.add(parts, *differs);
}

FormCredit::Use FormCredit::use_of(Part part) const {
  const auto found = uses_.find(part);
  return found == uses_.end() ? Use{} : found->second;
}

double FormCredit::curiosity_about(Part part) const {
  const double tries = use_of(part).programs;
  return std::pow(1 + tries, -2) +
         kWeightOfNaming * naming_.at(part) * std::pow(1 + tries / kTriesOfANamedPart, -2);
}

PythonFavours FormCredit::favours() const {
  PythonFavours favours;
  // `sureness` says how often a variable that is read gets this value.
  const auto favour = [&](Part part, double weight, double sureness) {
    if (const auto* form = std::get_if<const Form*>(&part)) {
      favours.forms[*form] += weight;
      return;
    }
    const std::string* value = std::get<const std::string*>(part);
    favours.values[value] += sureness;
    for (const Form* form : readers_of(value))
      favours.forms[form] += weight / static_cast<double>(readers_of(value).size());
  };
  for (const auto& [causes, worth] :
       {std::pair(&reaching_, 1.0), std::pair(&differing_, kWeightOfDiffering)}) {
    for (const auto& [part, chance] : causes->chances()) {
      const double credit = worth * std::pow(chance, kSharpness);
      favour(part, credit / (1 + use_of(part).seconds / kSecondsToHalve), credit);
    }
  }
  double curiosity = 0;
  for (const auto& [part, naming] : naming_) curiosity += curiosity_about(part);
  const double exploring = std::max(kExploringShare * sum_of(favours.forms), kLeastExploring);
  for (const auto& [part, naming] : naming_) {
    const double own = curiosity_about(part);
    favour(part, exploring * own / curiosity, std::min(own, 1.0) * kSurenessOfTheUntried);
  }
  return favours;
}

}  // namespace viewfuzz
