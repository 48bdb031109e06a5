#include "generators/python_calls.h"

#include "base/error.h"
#include "generators/compile_options.h"
#include "generators/variations.h"
#include "ir/phrases.h"
#include "ops/check_python.h"
#include "reference/expect.h"

namespace viewfuzz {
namespace {

constexpr double kUnusualValueShare = 0.5;
constexpr double kInheritedValueShare = 0.8;
constexpr double kWeightOfAnyValue = 0.15;
constexpr double kKeptShare = 0.2;
constexpr double kSweptShare = 0.05;
constexpr double kDiskCacheShare = 0.02;

// Dynamo compiles a function at most eight times.
constexpr std::size_t kMostSweptValues = 6;

// A call that only best effort covers would make every failure of the program low.
bool suits_the_reference(const Program& program) {
  try {
    const Expectation expectation = expect_generated(program);
    return is_mostly_checked(expectation) && !expectation.back().best_effort;
  } catch (const InvalidProgram&) {
    return false;
  }
}

std::vector<const Variable*> changeable_variables(const Program& program) {
  std::vector<const Variable*> variables = needed_by(program).variables;
  std::erase_if(variables, [](const Variable* one) { return one->values.size() == 1; });
  return variables;
}

// One call for each value of one variable, so that Dynamo has many graphs to choose from.
void sweep_a_variable(Random& random, const Variable& variable, Program& program) {
  std::vector<std::string> values = variable.values;
  const Call usual = program.calls.front();
  program.calls.clear();
  while (!values.empty() && program.calls.size() < kMostSweptValues) {
    const auto value = values.begin() + random.between(0, std::ssize(values) - 1);
    set_value(program.calls.emplace_back(usual), variable, *value);
    values.erase(value);
  }
}

void toggle_mode(Random& random, Call& call) {
  call.mode = call.mode.empty() ? random.element_of(forms_of(kMode)).name : "";
}

// The last call once more, with one thing that the program reads changed.
void add_changed_call(Random& random, const GeneratorOptions& generator, Program& program) {
  const std::vector<const Variable*> variables = changeable_variables(program);
  const double draw = random.fraction();
  if (draw < 0.12) {
    program = with_changed_input_call(random, generator, program).value_or(program);
    return;
  }
  Program changed = program;
  try_change(changed, [&](Program& more) {
    Call call = more.calls.back();
    const bool passes =
        std::ranges::any_of(more.ops, [](const Op& op) { return op.passed.has_value(); });
    if (draw < 0.27) {
      toggle_mode(random, call);
    } else if (draw < 0.6 && passes) {
      call.passes_others = !call.passes_others;
    } else if (!variables.empty()) {
      const Variable& variable = *random.element_of(variables);
      set_value(
          call, variable,
          random.chance(kKeptShare) ? std::string(kKept) : random.element_of(variable.values));
    }
    if (call != more.calls.back()) more.calls.push_back(std::move(call));
  });
  if (!changed.calls.back().passes_others || suits_the_reference(changed))
    program = std::move(changed);
}

// Nothing, more often than not, unless the search has found one that matters.
const std::string* favoured_value(Random& random, const GeneratorOptions& generator,
                                  const Variable& variable) {
  std::vector<double> weights;
  for (const std::string& value : variable.values) {
    const auto found = generator.favours.values.find(&value);
    weights.push_back(found == generator.favours.values.end() ? 0 : found->second);
  }
  if (*std::ranges::max_element(weights) == 0) return nullptr;
  weights.push_back(kWeightOfAnyValue);
  const std::size_t choice = random.weighted(weights);
  return choice < variable.values.size() ? &variable.values[choice] : nullptr;
}

bool keeps_a_variable(const Call& call) {
  return std::ranges::any_of(call.values, [](const auto& one) { return one.second == kKept; });
}

}  // namespace

void try_change(Program& program, const std::function<void(Program&)>& change) {
  Program changed = program;
  change(changed);
  std::ranges::stable_sort(changed.python, {}, &Phrase::first);
  try {
    check_python(changed);
    program = std::move(changed);
  } catch (const InvalidProgram&) {
    // It would change what the ops mean.
  }
}

std::optional<Program> with_calls(Random& random, const GeneratorOptions& generator,
                                  Program program) {
  if (!has_python(program)) return std::nullopt;
  Call usual;
  for (const Variable* variable : needed_by(program).variables) {
    // A parent's values may be why it reached something new.
    const std::string& old = value_in(program.calls.front(), *variable);
    if (old != variable->values.front() && random.chance(kInheritedValueShare)) {
      set_value(usual, *variable, old);
    } else if (const std::string* favoured = favoured_value(random, generator, *variable)) {
      set_value(usual, *variable, *favoured);
    } else if (variable->values.size() > 1 && random.chance(kUnusualValueShare)) {
      set_value(usual, *variable,
                variable->values[random.between(1, std::ssize(variable->values) - 1)]);
    }
  }
  program.calls.resize(std::min<std::size_t>(program.calls.size(), 2));
  for (Call& call : program.calls) call = {call.buffers, call.inputs, usual.values};
  const std::vector<const Variable*> variables = changeable_variables(program);
  // Each of these costs a compile. Probing calls, which cost none, try the other values.
  if (!variables.empty() && random.chance(kSweptShare)) {
    sweep_a_variable(random, *random.element_of(variables), program);
  } else {
    for (std::int64_t left = random.one_of({0, 0, 1, 1, 2}); left > 0; --left)
      add_changed_call(random, generator, program);
  }
  // Going back must find the first graph again.
  program.calls.push_back(program.calls.front());
  // A cache's key must tell the calls apart as the guards do.
  program.compile.disk_cache =
      random.chance(kDiskCacheShare) && may_use_disk_cache(generator, has_gradients(program));
  return suits_the_reference(program) ? std::optional(std::move(program)) : std::nullopt;
}

std::vector<Call> probing_calls(Random& random, const Program& program, std::size_t count) {
  // With only the disk cache between them, calls have no guards.
  if (program.compile.disk_cache) return {};
  std::vector<Call> models;
  for (const Call& call : program.calls) {
    if (!keeps_a_variable(call) && std::ranges::count(models, call) == 0) models.push_back(call);
  }
  if (models.empty()) return {};
  std::vector<Call> calls;
  for (const Variable* variable : needed_by(program).variables) {
    for (const std::string& value : variable->values) {
      Call call = random.element_of(models);
      set_value(call, *variable, value);
      if (std::ranges::count(models, call) == 0) calls.push_back(std::move(call));
    }
  }
  Program in_another_mode = program;
  try_change(in_another_mode, [&](Program& more) {
    toggle_mode(random, more.calls.emplace_back(random.element_of(models)));
  });
  if (in_another_mode != program) calls.push_back(in_another_mode.calls.back());
  while (calls.size() > count)
    calls.erase(calls.begin() + random.between(0, std::ssize(calls) - 1));
  return calls;
}

}  // namespace viewfuzz
