#include "generators/python.h"

#include "base/error.h"
#include "generators/arguments.h"
#include "generators/compile_options.h"
#include "generators/phrase_drawer.h"
#include "generators/variations.h"
#include "ops/check_python.h"
#include "ops/target_support.h"
#include "reference/expect.h"

namespace viewfuzz {
namespace {

constexpr double kSpelledShare = 0.5;
constexpr double kPassedShare = 0.25;
constexpr double kUnusualValueShare = 0.35;
constexpr double kInheritedValueShare = 0.8;
constexpr double kCapturedScalarsShare = 0.15;
constexpr double kRecomputingShare = 0.1;
constexpr std::size_t kMostPhrases = 8;

constexpr double kSweptShare = 0.2;
constexpr double kSweptShareForGuards = 0.65;
constexpr double kDiskCacheShare = 0.02;

// Dynamo compiles a function at most eight times.
constexpr std::size_t kMostSweptValues = 6;

// Keeps the change if the program's Python is still valid.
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

void add_statement(Random& random, PhraseDrawer& drawer, Program& program) {
  try_change(program, [&](Program& changed) {
    changed.python.push_back(
        {drawer.statement(), static_cast<std::size_t>(random.between(0, std::ssize(changed.ops)))});
  });
}

void add_block(Random& random, PhraseDrawer& drawer, Program& program) {
  try_change(program, [&](Program& changed) {
    const std::int64_t first = random.between(0, std::ssize(changed.ops) - 1);
    const std::int64_t ops =
        random.chance(0.5) ? 1 : random.between(1, std::ssize(changed.ops) - first);
    changed.python.push_back(
        {drawer.block(), static_cast<std::size_t>(first), static_cast<std::size_t>(ops)});
  });
}

void pass_a_constant(Random& random, Program& program) {
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    for (std::size_t position = 0; position < program.ops[i].args.size(); ++position) {
      if (can_be_passed(program.ops[i], position)) places.emplace_back(i, position);
    }
  }
  if (places.empty()) return;
  const std::pair<std::size_t, std::size_t> place = random.element_of(places);
  try_change(program, [&](Program& changed) {
    Op& op = changed.ops[place.first];
    op.passed = {place.second, nearby_constant(random, op.args[place.second])};
  });
}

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

// One call for each value of one variable. A guard that is missing lets some pair of them share a
// graph, and their order is random since it may be missing in only one direction.
void sweep_a_variable(Random& random, const Variable& variable, Program& program) {
  std::vector<std::string> values = variable.values;
  const Call usual = program.calls.front();
  program.calls.clear();
  while (!values.empty() && program.calls.size() < kMostSweptValues) {
    const auto value = values.begin() + random.between(0, std::ssize(values) - 1);
    Call& call = program.calls.emplace_back(usual);
    call.values[variable.name] = *value;
    if (*value == variable.values.front()) call.values.erase(variable.name);
    values.erase(value);
  }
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
      call.mode = call.mode.empty() ? random.element_of(forms_of(kMode)).name : "";
    } else if (draw < 0.6 && passes) {
      call.passes_others = !call.passes_others;
    } else if (!variables.empty()) {
      const Variable& variable = *random.element_of(variables);
      call.values[variable.name] =
          random.chance(0.15) ? std::string(kKept) : random.element_of(variable.values);
      if (call.values[variable.name] == variable.values.front()) call.values.erase(variable.name);
    }
    if (call != more.calls.back()) more.calls.push_back(std::move(call));
  });
  if (!changed.calls.back().passes_others || suits_the_reference(changed))
    program = std::move(changed);
}

std::optional<Program> with_calls(Random& random, const GeneratorOptions& generator,
                                  Program program) {
  if (!has_python(program)) return std::nullopt;
  std::map<std::string, std::string> values;
  for (const Variable* variable : needed_by(program).variables) {
    // A parent's values may be why it reached something new.
    const std::string& old = value_in(program.calls.front(), *variable);
    if (old != variable->values.front() && random.chance(kInheritedValueShare)) {
      values[variable->name] = old;
    } else if (variable->values.size() > 1 && random.chance(kUnusualValueShare)) {
      values[variable->name] =
          variable->values[random.between(1, std::ssize(variable->values) - 1)];
    }
  }
  program.calls.resize(std::min<std::size_t>(program.calls.size(), 2));
  for (Call& call : program.calls) call = {call.buffers, call.inputs, values};
  const std::vector<const Variable*> variables = changeable_variables(program);
  if (!variables.empty() &&
      random.chance(generator.features_guards ? kSweptShareForGuards : kSweptShare)) {
    sweep_a_variable(random, *random.element_of(variables), program);
  } else {
    for (std::int64_t left = random.between(1, 4); left > 0; --left)
      add_changed_call(random, generator, program);
  }
  // Going back must find the first graph again.
  program.calls.push_back(program.calls.front());
  // A cache's key must tell the calls apart as the guards do.
  program.compile.disk_cache =
      random.chance(kDiskCacheShare) && may_use_disk_cache(generator, has_gradients(program));
  return suits_the_reference(program) ? std::optional(std::move(program)) : std::nullopt;
}

}  // namespace

std::optional<Program> with_python(Random& random, const GeneratorOptions& generator,
                                   const Program& program) {
  PhraseDrawer drawer(random, generator.featured_forms);
  Program result = program;
  // With fewer variables, a call is likelier to change the one that matters.
  if (generator.features_guards && random.chance(kSweptShareForGuards)) {
    try_change(result, [&](Program& changed) { changed.python = {{drawer.reading(), 0}}; });
    return with_calls(random, generator, std::move(result));
  }
  for (std::int64_t left = random.chance(kSpelledShare) ? random.between(1, 3) : 0; left > 0;
       --left)
    add_block(random, drawer, result);
  for (std::int64_t left = random.between(result.python.empty() ? 2 : 0, 4); left > 0; --left)
    add_statement(random, drawer, result);
  if (random.chance(kPassedShare)) pass_a_constant(random, result);
  if (random.chance(kCapturedScalarsShare)) {
    result.compile.settings["dynamo.capture_scalar_outputs"] = "True";
    result.compile.settings["dynamo.capture_dynamic_output_shape_ops"] = "True";
  }
  // The backward pass then computes again all that it can.
  if (has_gradients(result) && can_do(generator.target, "memory_budget") &&
      random.chance(kRecomputingShare))
    result.compile.settings["functorch.activation_memory_budget"] = "0.0";
  return with_calls(random, generator, std::move(result));
}

std::optional<Program> with_other_python(Random& random, const GeneratorOptions& generator,
                                         const Program& parent) {
  PhraseDrawer drawer(random, generator.featured_forms);
  Program child = parent;
  if (generator.features_guards && !child.python.empty() && random.chance(kSweptShareForGuards)) {
    child.python = {random.element_of(parent.python)};
    return with_calls(random, generator, std::move(child));
  }
  for (std::int64_t left = random.between(1, 4); left > 0; --left) {
    const double draw = random.fraction();
    if (child.python.empty() || (draw < 0.3 && child.python.size() < kMostPhrases)) {
      (random.chance(0.25) ? add_block : add_statement)(random, drawer, child);
      continue;
    }
    try_change(child, [&](Program& changed) {
      const auto phrase =
          changed.python.begin() + random.between(0, std::ssize(changed.python) - 1);
      const Phrase other = drawer.mutated(*phrase);
      if (draw < 0.5 && changed.python.size() < kMostPhrases) {
        changed.python.insert(phrase, other);
      } else {
        *phrase = other;
      }
    });
  }
  if (random.chance(0.15))
    child.compile.shapes = random.one_of({Shapes::fixed, Shapes::automatic, Shapes::dynamic});
  return with_calls(random, generator, std::move(child));
}

}  // namespace viewfuzz
