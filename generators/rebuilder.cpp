#include "generators/rebuilder.h"

#include <algorithm>

#include "generators/arguments.h"

namespace viewfuzz {
namespace {

// To replace an operand, the first attempt takes any value of the same rank, the second one of the
// same shape, and the last a new input.
constexpr int kReplacementAttempts = 3;

template <typename Key>
Key mapped(const std::map<Key, Key>& map, Key key) {
  const auto found = map.find(key);
  return found == map.end() ? key : found->second;
}

}  // namespace

Rebuilder::Rebuilder(Builder& builder, Random& random, const Program& source)
    : builder_(builder), random_(random), source_(source) {
  Interpreter state;
  state.load(source.calls.front());
  for (std::size_t i = 0; i < source.calls.front().inputs.size(); ++i)
    layouts_[input_ref(i)] = source.calls.front().inputs[i].layout;
  for (std::size_t i = 0; i < source.ops.size(); ++i) {
    state.run(source.ops[i]);
    layouts_[op_ref(i)] = state.describe(op_ref(i)).layout;
  }
}

void Rebuilder::keep_inputs() {
  const Call& first = source_.calls.front();
  const Call& second = source_.calls[std::min<std::size_t>(1, source_.calls.size() - 1)];
  const bool may_differ = builder_.is_dynamic() || first.inputs == second.inputs;
  const std::vector<Operand> inputs = builder_.adopt_inputs(first, may_differ ? second : first);
  for (std::size_t i = 0; i < inputs.size(); ++i) names_[input_ref(i)] = inputs[i];
}

void Rebuilder::retype(DType from, DType to) {
  dtypes_[from] = to;
  std::erase_if(names_, [&](const auto& name) { return layout(name.first).dtype == from; });
}

void Rebuilder::resize(std::int64_t from, std::int64_t to) {
  sizes_[from] = to;
  std::erase_if(names_, [&](const auto& name) {
    return std::ranges::count(layout(name.first).shape, from) > 0;
  });
}

Ref Rebuilder::replacement(Ref missing, int attempt) {
  const DType dtype = mapped(dtypes_, layout(missing).dtype);
  Shape shape = layout(missing).shape;
  for (std::int64_t& size : shape) size = mapped(sizes_, size);
  // A size may stand in several dims, and then the elements multiply.
  if (numel(shape) > std::max(numel(layout(missing).shape), kMostUsualElements)) throw NoFit{};
  const auto fits = [&](const Layout& other) {
    return attempt == 0 ? other.shape.size() == shape.size() : other.shape == shape;
  };
  const bool is_redrawn = is_input(missing) && !names_.contains(missing);
  if (!is_redrawn && attempt + 1 < kReplacementAttempts) {
    if (const std::optional<Operand> value = builder_.existing(fits)) return *value;
  }
  // An index or a divisor is seldom valid by chance.
  return attempt > 0 && is_integer(dtype) ? builder_.integers(dtype, shape, attempt % 2, 1, false)
                                          : builder_.add_random_input(dtype, shape);
}

void Rebuilder::map_dtypes_and_sizes(Op& op) const {
  const Parameters& parameters = op_info(op).parameters;
  for (std::size_t i = 0; i < op.args.size(); ++i) {
    if (auto* dtype = std::get_if<DType>(&op.args[i])) *dtype = mapped(dtypes_, *dtype);
    auto* shape = std::get_if<Shape>(&op.args[i]);
    if (shape == nullptr || (!op.pass_through && parameters[i].type == ArgType::dim_list)) continue;
    for (std::int64_t& size : *shape) size = size > 1 ? mapped(sizes_, size) : size;
  }
}

bool Rebuilder::append(std::size_t op, bool rewires) {
  for (int attempt = 0; attempt < kReplacementAttempts; ++attempt) {
    std::map<Ref, Ref> replacements;
    const bool stays = builder_.try_repeat([&](Draw& /*draw*/) {
      Op copy = source_.ops[op];
      copy.graph_break = false;
      copy.twin.reset();
      copy.passed.reset();
      if (attempt + 1 < kReplacementAttempts) map_dtypes_and_sizes(copy);
      const std::vector<Ref*> operands = uses(copy);
      const Ref* rewired = rewires && !operands.empty() ? random_.element_of(operands) : nullptr;
      for (Ref* use : operands) {
        if (use == rewired) {
          *use = replacement(*use, attempt);
          continue;
        }
        if (!names_.contains(*use) && !replacements.contains(*use))
          replacements[*use] = replacement(*use, attempt);
        *use = names_.contains(*use) ? names_[*use] : replacements[*use];
      }
      if (attempt == 0 && toggled_.contains(op)) toggle_an_optional_argument(builder_, copy);
      if (attempt + 1 < kReplacementAttempts && nudged_.contains(op))
        nudge_an_argument(random_, copy);
      return copy;
    });
    if (!stays) continue;
    names_.merge(replacements);
    names_[op_ref(op)] = op_ref(builder_.ops().size() - 1);
    return true;
  }
  return false;
}

}  // namespace viewfuzz
