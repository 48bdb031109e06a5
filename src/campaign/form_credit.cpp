#include "campaign/form_credit.h"

#include <cmath>

#include "ir/phrases.h"

namespace viewfuzz {
namespace {

// Each form starts with so many programs that did as the usual one does.
constexpr double kDoubt = 2;

// Most forms that were there by chance have a small lift, and together they would outweigh the few.
constexpr double kSharpness = 4;
constexpr double kWeightOfLift = 4;

// A named form has half of its weight left after so many programs with it have not got there.
constexpr double kPatience = 20;

}  // namespace

void FormCredit::learn(const Program& program, bool reaches) {
  const auto add = [&](Count& count) {
    ++count.programs;
    count.reaching += reaches ? 1 : 0;
  };
  const std::vector<const Form*> forms = forms_in(program);
  for (const Form* form : std::set(forms.begin(), forms.end())) add(counts_[form]);
  add(all_);
}

FormWeights FormCredit::weights() const {
  FormWeights weights = named_;
  for (const auto& [form, with] : counts_) {
    if (const auto named = weights.find(form); named != weights.end())
      named->second *= kPatience / (kPatience + with.programs - with.reaching);
    const double without = (all_.reaching - with.reaching) / (all_.programs - with.programs + 1);
    const double lift = (with.reaching - without * with.programs) / (with.programs + kDoubt);
    // A form that always gets there keeps its credit when most others do too.
    if (lift > 0) weights[form] += kWeightOfLift * std::pow(lift / (1 - without), kSharpness);
  }
  return weights;
}

}  // namespace viewfuzz
