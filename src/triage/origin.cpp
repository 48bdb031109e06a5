#include "triage/origin.h"

#include <algorithm>

#include "reduce/excerpt.h"
#include "triage/traits.h"

namespace viewfuzz {

bool fails_op_by_op(Judge& judge, const Program& program, const std::string& symptom,
                    const Backend& backend) {
  Program apart = program;
  for (std::size_t i = 1; i < apart.ops.size(); ++i) apart.ops[i].graph_break = true;
  // An op that raises at a wrong operand now does so while Dynamo traces it, and in other words.
  const auto raises = [](const Failure& failure) { return failure.kind == Kind::compile_error; };
  const Failures& failures = judge.verdict(apart, backend).failures;
  return judge.shows(apart, backend, symptom) ||
         (symptom.starts_with(name_of(Kind::compile_error)) &&
          std::any_of(failures.begin(), failures.end(), raises));
}

std::optional<Origin> origin_of(Judge& judge, const Program& program, const std::string& symptom,
                                const Backend& backend) {
  if (program.ops.size() == 1)
    return Origin{program, judge.verdict(program, backend).failures.at(0)};
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    Program alone = excerpt(program, i, i + 1);
    const Failures& failures = judge.verdict(alone, backend).failures;
    RunOptions respelled = backend;
    respelled.eager_ops = {i};
    if (!failures.empty() && judge.is_cured(program, respelled, symptom))
      return Origin{std::move(alone), failures.front()};
  }
  return std::nullopt;
}

}  // namespace viewfuzz
