#include "generators/mutator.h"

#include <algorithm>

#include "base/error.h"
#include "generators/arguments.h"
#include "generators/compile_options.h"
#include "generators/generator.h"
#include "generators/real_sizes.h"
#include "generators/rebuilder.h"
#include "generators/samples.h"
#include "generators/survey.h"
#include "generators/swarm.h"
#include "generators/variations.h"
#include "ops/target_support.h"

namespace viewfuzz {
namespace {

constexpr int kAttemptsPerChild = 4;
constexpr std::int64_t kMostOps = 18;
constexpr std::int64_t kLargeElements = 10000;
constexpr std::size_t kMostSwitches = 4;
constexpr double kToggleOptionalArgument = 0.15;

constexpr double kSweptChildren = 0.1;
constexpr int kCopiesInASweep = 5;  // as many as a program has outputs
constexpr double kRedrawnCopies = 0.5;
constexpr double kMixedCopies = 0.4;
constexpr double kRepeatedCopies = 0.3;

// Much of the compiler is reached only by several compile options at once. So a child mostly
// inherits its parents' options, and gains switches more often than a generated program.
constexpr double kInheritChance = 0.8;
constexpr double kSwitchBoost = 3;

enum class Edit : std::uint8_t { none, insert, replace, drop, rewire, repeat };

// The parents' compile options, and perhaps more. max-autotune and CUDA graphs are slow, and are
// not inherited.
struct InheritedOptions {
  Compile compile;
  bool backward = false;

  InheritedOptions(Random& random, const GeneratorOptions& generator,
                   std::initializer_list<const Program*> parents) {
    const Shares& shares = generator.profile.shares;
    const auto has = [&](double share, const auto& is_in) {
      const bool is_inherited =
          std::any_of(parents.begin(), parents.end(), is_in) && random.chance(kInheritChance);
      return share > 0 && generator.target.backend != Backend::aoti &&
             (is_inherited || random.chance(share));
    };
    backward = has(shares.backward,
                   [](const Program* one) { return any_input(*one, &Input::requires_grad); });
    if (has(shares.dynamic,
            [](const Program* one) { return one->compile.shapes != Shapes::fixed; }))
      compile.shapes = random.chance(0.8) ? Shapes::dynamic : Shapes::automatic;
    compile.disk_cache = draws_disk_cache(random, generator, backward);
    for (const Program* parent : parents) {
      for (const std::string& name : parent->compile.switches) {
        const Switch& entry = switch_named(name);
        if (shares.switches > 0 && !entry.is_mode && can_use(generator.target, entry) &&
            compile.switches.size() < kMostSwitches && random.chance(kInheritChance))
          compile.switches.insert(name);
      }
    }
    if (random.chance(kSwitchBoost * shares.switches))
      add_random_switch(random, generator, compile);
  }
};

bool has_large_input(const Program& program) {
  const std::vector<Input>& inputs = program.calls.front().inputs;
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const Input& input) { return numel(input.layout.shape) > kLargeElements; });
}

using Write = std::function<void(Builder&, const SwarmWeights&)>;

std::optional<Program> child_of(Random& random, const GeneratorOptions& generator,
                                std::initializer_list<const Program*> parents, const Write& write) {
  const InheritedOptions inherited(random, generator, parents);
  const Program& parent = **parents.begin();
  for (int attempt = 0; attempt < kAttemptsPerChild; ++attempt) {
    const SwarmWeights swarm =
        random_swarm_weights(random, generator, inherited.backward, has_model_op(parent));
    Builder builder(random, generator,
                    {swarm.dtypes, inherited.compile, false,
                     generator.target.backend == Backend::aoti, has_large_input(parent)});
    try {
      write(builder, swarm);
      std::optional<Program> child = builder.finish();
      if (child->ops.size() < 2 || child->outputs.empty() ||
          (child->ops == parent.ops && child->calls == parent.calls))
        continue;
      if (inherited.backward) child = with_backward(random, *child);
      if (!child || !is_mostly_checked(expect_generated(*child))) continue;
      if (generator.profile.scale != Scale::small)
        child = with_real_sizes(random, generator, *child);
      if (!child) continue;
      add_compile_options(random, generator, *child);
      if (!why_cannot_run(generator.target, generator.target.backend, *child)) return child;
    } catch (const InvalidProgram&) {
      // The next attempt may be luckier.
    } catch (const NoFit&) {
      // Likewise.
    }
  }
  return std::nullopt;
}

void edit_inputs(Random& random, Builder& builder, Rebuilder& rebuilder, const Call& call) {
  if (call.inputs.empty()) return;
  const auto index = static_cast<std::size_t>(random.between(0, std::ssize(call.inputs) - 1));
  const Layout& layout = call.inputs[index].layout;
  const double draw = random.fraction();
  if (draw < 0.25) {
    rebuilder.retype(layout.dtype, builder.dtype(is_any));
  } else if (draw < 0.5 && !layout.shape.empty()) {
    rebuilder.resize(random.element_of(layout.shape),
                     random.one_of({0, 1, 1, 1, 2, 3, 8, 16, 17, 32, 33, 64, 130, 1100}));
  } else if (draw < 0.7) {
    rebuilder.redraw_input(index);
  }
}

// The ops whose results this one needs.
std::set<std::size_t> ancestors_of(const Program& program, std::size_t op) {
  std::set<std::size_t> ancestors;
  for (std::size_t i = op + 1; i-- > 0;) {
    if (i != op && !ancestors.contains(i)) continue;
    for (const Ref operand : operands(program.ops[i])) {
      if (!is_input(operand)) ancestors.insert(operand.index);
    }
  }
  return ancestors;
}

std::optional<std::size_t> first_reader_of(const Program& program, std::size_t op) {
  for (std::size_t i = op + 1; i < program.ops.size(); ++i) {
    if (std::ranges::count(operands(program.ops[i]), op_ref(op)) > 0) return i;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Program> sweep(Random& random, const GeneratorOptions& generator,
                             const Program& parent, std::size_t op) {
  const std::optional<std::size_t> reader = first_reader_of(parent, op);
  const OpInfo& entry = op_info(parent.ops[op]);
  return child_of(
      random, generator, {&parent}, [&](Builder& builder, const SwarmWeights& /*swarm*/) {
        Rebuilder rebuilder(builder, random, parent);
        rebuilder.keep_inputs();
        edit_inputs(random, builder, rebuilder, parent.calls.front());
        for (const std::size_t ancestor : ancestors_of(parent, op)) rebuilder.append(ancestor);
        rebuilder.nudge_argument(op);
        for (int copy = 0; copy < kCopiesInASweep && std::ssize(builder.ops()) < kMostOps; ++copy) {
          const bool is_redrawn = entry.propose != nullptr && random.chance(kRedrawnCopies);
          if (is_redrawn ? !append_on_a_roomy_input(random, builder, entry,
                                                    rebuilder.layout(op_ref(op)).dtype)
                         : !rebuilder.append(op))
            continue;
          if (random.chance(kMixedCopies)) copy_last_op_on_mixed_operands(random, builder);
          if (random.chance(kRepeatedCopies)) repeat_last_op(random, builder);
          rebuilder.redirect(op, op_ref(builder.ops().size() - 1));
          if (reader) rebuilder.append(*reader);
        }
      });
}

std::optional<Program> mutate(Random& random, const GeneratorOptions& generator,
                              const Program& parent) {
  if (random.chance(kSweptChildren))
    return sweep(random, generator, parent, random.between(0, std::ssize(parent.ops) - 1));
  return child_of(random, generator, {&parent}, [&](Builder& builder, const SwarmWeights& swarm) {
    Rebuilder rebuilder(builder, random, parent);
    rebuilder.keep_inputs();
    edit_inputs(random, builder, rebuilder, parent.calls.front());
    const std::int64_t count = std::ssize(parent.ops);
    std::vector<Edit> edits(count, Edit::none);
    for (int left = random.one_of({1, 2, 3, 4}); left > 0; --left)
      edits[random.between(0, count - 1)] =
          random.one_of({Edit::insert, Edit::insert, Edit::replace, Edit::replace, Edit::drop,
                         Edit::rewire, Edit::repeat});

    for (std::int64_t i = 0; i < count && std::ssize(builder.ops()) < kMostOps; ++i) {
      if (has_optional_argument(parent.ops[i]) && random.chance(kToggleOptionalArgument))
        rebuilder.toggle_optional_argument(i);
      const bool is_appended = edits[i] != Edit::drop && edits[i] != Edit::replace &&
                               rebuilder.append(i, edits[i] == Edit::rewire);
      const std::size_t before = builder.ops().size();
      if (edits[i] == Edit::repeat && is_appended) repeat_last_op(random, builder);
      if (edits[i] == Edit::insert || edits[i] == Edit::replace)
        append_random_ops(builder, random, swarm, random.one_of({1, 1, 2}));
      // Later ops read the inserted op's result, if it has the shape of the value that they read.
      if (builder.ops().size() == before || writes(builder.ops().back())) continue;
      const Ref last = op_ref(builder.ops().size() - 1);
      if (builder.layout(last).shape == rebuilder.layout(op_ref(i)).shape)
        rebuilder.redirect(i, last);
    }
    if (std::ssize(builder.ops()) < kMostOps)
      append_random_ops(builder, random, swarm, random.between(0, 2));
  });
}

std::optional<Program> on_a_sample(Random& random, GeneratorOptions generator,
                                   std::string_view name) {
  if (!samples().contains(name) || !generator.ops.allows(name)) return std::nullopt;
  const Profile& sampled = profile_named("opinfo");
  Shares& shares = generator.profile.shares;
  generator.featured_sample = name;
  generator.profile.motifs = sampled.motifs;
  shares.motif = sampled.shares.motif;
  shares.models = shares.backward = shares.python = 0;
  return generate_program(random.bits(), 0, generator);
}

std::optional<Program> with_other_samples(Random& random, const GeneratorOptions& generator,
                                          const Program& parent) {
  std::vector<std::string_view> names;
  for (const Op& op : parent.ops) {
    if (op.pass_through) names.push_back(base_name(op.schema));
  }
  return on_a_sample(random, generator, random.element_of(names));
}

std::optional<Program> cross_over(Random& random, const GeneratorOptions& generator,
                                  const Program& first, const Program& second) {
  return child_of(
      random, generator, {&first, &second}, [&](Builder& builder, const SwarmWeights& /*swarm*/) {
        Rebuilder head(builder, random, first);
        head.keep_inputs();
        const std::int64_t end = random.between(1, std::min(std::ssize(first.ops), kMostOps / 2));
        for (std::int64_t i = 0; i < end; ++i) head.append(i);

        Rebuilder tail(builder, random, second);
        tail.keep_inputs();
        const std::int64_t count = std::ssize(second.ops);
        const std::int64_t start = random.between(0, count / 2);
        for (std::int64_t i = start; i < count && std::ssize(builder.ops()) < kMostOps; ++i)
          tail.append(i, i == start);
      });
}

}  // namespace viewfuzz
