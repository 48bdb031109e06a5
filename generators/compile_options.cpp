#include "generators/compile_options.h"

#include <algorithm>

#include "generators/variations.h"
#include "ops/target_support.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kCallsToReplay = 3;  // a CUDA graph is warmed up, recorded and then replayed

}  // namespace

void add_random_switch(Random& random, const GeneratorOptions& generator, Compile& compile) {
  std::vector<double> weights;
  for (const Switch& entry : switches())
    weights.push_back(!entry.is_mode && can_use(generator.target, entry) ? 1 : 0);
  if (const std::size_t index = random.weighted(weights); index < weights.size())
    compile.switches.emplace(switches()[index].name);
}

bool may_use_disk_cache(const GeneratorOptions& generator, bool backward) {
  return generator.profile.shares.disk_cache > 0 && !backward &&
         generator.target.backend == Backend::inductor && can_do(generator.target, "disk_cache");
}

bool draws_disk_cache(Random& random, const GeneratorOptions& generator, bool backward) {
  return random.chance(generator.profile.shares.disk_cache) &&
         may_use_disk_cache(generator, backward);
}

void add_compile_options(Random& random, const GeneratorOptions& generator, Program& program) {
  const Shares& shares = generator.profile.shares;
  const auto wants = [&](std::string_view mode, double share) {
    return random.chance(share) && can_use(generator.target, switch_named(mode));
  };
  const bool multiplies = std::any_of(program.ops.begin(), program.ops.end(), [](const Op& op) {
    return op_info(op).family == Family::product;
  });
  if (wants(kMaxAutotune, shares.max_autotune) && multiplies)
    program.compile.switches.emplace(kMaxAutotune);
  if (generator.target.backend == Backend::aoti) return;

  if (random.chance(shares.changing_inputs))
    program = with_changed_input_call(random, generator, program).value_or(program);
  if (program.compile.disk_cache) program = with_twin(random, program).value_or(program);
  if (random.chance(shares.graph_break) && program.ops.size() > 1)
    program.ops[random.between(1, std::ssize(program.ops) - 1)].graph_break = true;
  if (wants(kCudaGraphs, shares.cuda_graphs) && !program.compile.disk_cache &&
      !any_input(program, &Input::requires_grad)) {
    program.compile.switches.emplace(kCudaGraphs);
    while (program.calls.size() < kCallsToReplay) program.calls.push_back(program.calls.front());
  }
}

}  // namespace viewfuzz
