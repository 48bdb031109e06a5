#include "generators/survey.h"

#include "generators/arguments.h"

namespace viewfuzz {
namespace {

constexpr int kSurveyedOps = 7;
constexpr int kMostChains = 5;  // as many as a program has outputs
constexpr int kMostSurveyDraws = 20;
constexpr int kAttemptsPerSurveyedOp = 6;
constexpr double kOwnChainShare = 0.7;
constexpr double kPairedShare = 0.25;
constexpr double kRedrawnPairShare = 0.5;
constexpr double kScalarShare = 0.2;

// An op that is drawn again within a program has this much of its weight left.
constexpr double kWeightOfARepeat = 0.3;

}  // namespace

void repeat_last_op(Random& random, Builder& builder) {
  builder.try_repeat([&](Draw& draw) {
    Op op = builder.ops().back();
    if (uses(op).empty()) throw NoFit{};
    const Ref last = op_ref(builder.ops().size() - 1);
    if (const OpInfo& entry = op_info(op);
        entry.propose != nullptr && random.chance(kRedrawnPairShare)) {
      builder.focus_on({last, builder.layout(last)});
      return Op{entry.schema, entry.propose(draw)};
    }
    *uses(op).front() = last;
    if (random.chance(0.5)) nudge_an_argument(random, op);
    return op;
  });
}

bool copy_last_op_on_mixed_operands(Random& random, Builder& builder) {
  return builder.try_repeat([&](Draw& draw) {
    Op op = builder.ops().back();
    if (uses(op).size() < 2) throw NoFit{};
    Ref& operand = *random.element_of(uses(op));
    operand = builder.add_random_input(
        draw.dtype(is_any), random.chance(kScalarShare) ? Shape{} : builder.layout(operand).shape);
    return op;
  });
}

bool append_on_a_roomy_input(Random& random, Builder& builder, const OpInfo& entry, DType usual) {
  return builder.try_append([&](Draw& draw) {
    Shape shape(random.between(2, 4));
    for (std::int64_t& size : shape) size = random.between(2, 5);
    builder.focus_on(
        builder.add_random_input(random.chance(0.6) ? usual : draw.dtype(is_any), shape));
    return Op{entry.schema, entry.propose(draw)};
  });
}

void append_survey(Random& random, Builder& builder, std::vector<double> weights) {
  int appended = 0;
  int chains = 0;
  for (int draws = 0; draws < kMostSurveyDraws && appended < kSurveyedOps; ++draws) {
    const std::size_t place = random.weighted(weights);
    if (place == weights.size()) return;
    const OpInfo& entry = op_table()[place];
    const auto attempt = [&] {
      if (chains == kMostChains || !random.chance(kOwnChainShare))
        return builder.try_append([&](Draw& draw) { return propose_varied(draw, random, entry); });
      const bool fits = append_on_a_roomy_input(random, builder, entry, DType::float32);
      chains += fits ? 1 : 0;
      return fits;
    };
    bool fits = false;
    for (int left = kAttemptsPerSurveyedOp; left > 0 && !fits; --left) fits = attempt();
    weights[place] *= fits ? kWeightOfARepeat : 0;
    appended += fits ? 1 : 0;
    if (fits && random.chance(kPairedShare)) repeat_last_op(random, builder);
  }
}

}  // namespace viewfuzz
