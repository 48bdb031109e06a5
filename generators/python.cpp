#include "generators/python.h"

#include "generators/arguments.h"
#include "generators/inputs.h"
#include "generators/phrase_drawer.h"
#include "generators/python_calls.h"
#include "ops/check_python.h"
#include "ops/target_support.h"

namespace viewfuzz {
namespace {

constexpr double kSpelledShare = 0.5;
constexpr double kPassedShare = 0.25;
constexpr double kCapturedScalarsShare = 0.15;
constexpr double kRecomputingShare = 0.1;
constexpr std::size_t kMostPhrases = 8;

// Of brief programs.
constexpr double kBriefBlockShare = 0.15;
constexpr double kOwnOpsShare = 0.25;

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

void maybe_capture_scalars(Random& random, Program& program) {
  if (!random.chance(kCapturedScalarsShare)) return;
  program.compile.settings["dynamo.capture_scalar_outputs"] = "True";
  program.compile.settings["dynamo.capture_dynamic_output_shape_ops"] = "True";
}

Shapes random_shapes(Random& random) {
  return random.one_of({Shapes::fixed, Shapes::automatic, Shapes::dynamic});
}

// Dynamo needs an op to make a graph of.
Program one_op(Random& random) {
  const Call call{{filled_buffer(random, DType::float32, 2, small_numbers(DType::float32))},
                  {{0, contiguous_layout(DType::float32, {2})}}};
  return {{{"aten::add.Tensor", {input_ref(0), 1}}}, {op_ref(0)}, {call}};
}

}  // namespace

std::optional<Program> with_python(Random& random, const GeneratorOptions& generator,
                                   const Program& program) {
  PhraseDrawer drawer(random, generator.favours.forms);
  Program result = program;
  for (std::int64_t left = random.chance(kSpelledShare) ? random.between(1, 3) : 0; left > 0;
       --left)
    add_block(random, drawer, result);
  for (std::int64_t left = random.between(result.python.empty() ? 2 : 0, 4); left > 0; --left)
    add_statement(random, drawer, result);
  if (random.chance(kPassedShare)) pass_a_constant(random, result);
  maybe_capture_scalars(random, result);
  // The backward pass then computes again all that it can.
  if (has_gradients(result) && can_do(generator.target, "memory_budget") &&
      random.chance(kRecomputingShare))
    result.compile.settings["functorch.activation_memory_budget"] = "0.0";
  return with_calls(random, generator, std::move(result));
}

std::optional<Program> with_other_python(Random& random, const GeneratorOptions& generator,
                                         const Program& parent) {
  PhraseDrawer drawer(random, generator.favours.forms);
  Program child = parent;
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
  if (random.chance(0.15)) child.compile.shapes = random_shapes(random);
  return with_calls(random, generator, std::move(child));
}

std::optional<Program> brief_python(Random& random, const GeneratorOptions& generator) {
  PhraseDrawer drawer(random, generator.favours.forms, true);
  Program program = one_op(random);
  if (random.chance(kBriefBlockShare)) add_block(random, drawer, program);
  for (std::int64_t left = random.between(1, 4); left > 0; --left)
    add_statement(random, drawer, program);
  program.compile.shapes = random_shapes(random);
  maybe_capture_scalars(random, program);
  return with_calls(random, generator, std::move(program));
}

std::optional<Program> brief_variant(Random& random, const GeneratorOptions& generator,
                                     const Program& parent) {
  if (parent.python.empty()) return with_other_python(random, generator, parent);
  PhraseDrawer drawer(random, generator.favours.forms, true);
  Program child = parent;
  child.python.clear();
  Phrase model = random.element_of(parent.python);
  if (!random.chance(kOwnOpsShare)) {
    child = one_op(random);
    child.compile = parent.compile;
    child.calls.front().values = parent.calls.front().values;
    model.ops = std::min<std::size_t>(model.ops, 1);
    model.first = model.ops > 0 ? 0 : random.between(0, 1);
  }
  for (int left = random.one_of({1, 1, 2, 3}); left > 0; --left) {
    const double draw = random.fraction();
    const Phrase phrase = draw < 0.2    ? model
                          : draw < 0.55 ? drawer.mutated(model)
                                        : drawer.around_a_part(model);
    try_change(child, [&](Program& changed) { changed.python.push_back(phrase); });
  }
  if (random.chance(0.15)) child.compile.shapes = random_shapes(random);
  return with_calls(random, generator, std::move(child));
}

}  // namespace viewfuzz
