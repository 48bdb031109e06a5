#include "generators/user_programs.h"

#include "base/error.h"
#include "generators/compile_options.h"
#include "generators/motif.h"
#include "generators/swarm.h"
#include "ops/target_support.h"

namespace viewfuzz {
namespace {

constexpr int kAttemptsAtAUserProgram = 100;
constexpr std::int64_t kAlignedElements = 16;

// An input with these values. It may lie behind an earlier one, in the same storage.
void add_recorded_input(Random& random, Call& call, const UserCall::Operand& operand, bool plain) {
  const RecordedTensor& tensor = operand.before;
  const DType dtype = tensor.data.dtype;
  Layout layout{dtype, tensor.shape, tensor.strides};
  if (const Layout drawn = random_placement(random, dtype, tensor.shape).layout;
      operand.any_strides && !overlaps_itself(drawn))
    layout.strides = drawn.strides;

  auto host = std::ranges::find(call.buffers, dtype, &Buffer::dtype);
  if (plain || host == call.buffers.end() || random.chance(0.7))
    host = call.buffers.insert(call.buffers.end(), {dtype, {}});
  layout.offset = kAlignedElements * ((numel(*host) + kAlignedElements - 1) / kAlignedElements +
                                      random.one_of({0, 0, 0, 1}));
  const Buffer padding = filled_buffer(
      random, dtype, std::max(extent(layout), layout.offset) - numel(*host), small_numbers(dtype));
  host->data.insert(host->data.end(), padding.data.begin(), padding.data.end());
  const std::int64_t size = size_of(dtype);
  auto from = tensor.data.data.begin();
  for (const std::int64_t position : positions(layout)) {
    std::copy_n(from, size, host->data.begin() + position * size);
    from += size;
  }
  call.inputs.push_back({static_cast<std::size_t>(host - call.buffers.begin()), layout});
}

// The same values, as a temporary or a view that the compiler has to hand over.
Operand passed_on(MotifWriter& m, const Operand& x, bool any_strides) {
  const auto reshaped = [&](const Operand& y) { return m.op("aten::view", {y, x.shape}); };
  const bool is_dense = any_strides || is_contiguous(x);
  switch (m.random.between(0, 9)) {
    case 0:
      return m.op("aten::clone", {x});
    case 1:
      return is_real_number(x.dtype) && !is_storage_only(x.dtype) ? m.op("aten::mul.Tensor", {x, 1})
                                                                  : x;
    case 2:
      return rank(x) < 2 || !any_strides
                 ? x
                 : m.transposed(m.op("aten::contiguous", {m.transposed(x)}));
    case 3: {
      if (!is_dense) return x;
      const Operand flat = m.op("aten::reshape", {x, Shape{-1}});
      const Operand twice = m.op("aten::cat", {std::vector<Ref>{flat, flat}, 0});
      const std::int64_t count = numel(x.shape);
      const bool is_second = count % kAlignedElements == 0 && m.random.chance(0.7);
      const Operand half = m.slice(twice, 0, is_second ? count : 0, is_second ? 2 * count : count);
      m.draw.must_return({twice});
      return reshaped(half);
    }
    case 4:
      return x.dtype != DType::float32
                 ? x
                 : m.op("aten::view.dtype", {m.op("aten::view.dtype", {x, DType::int32}), x.dtype});
    default:
      return x;
  }
}

void perhaps(MotifWriter& m, double probability, Family family, const Operand& x) {
  try {
    if (m.random.chance(probability)) m.any_op(family, x);
  } catch (const NoFit&) {
    // The program does without it.
  }
}

void write_user_call(MotifWriter& m, Op op, bool plain) {
  const std::vector<UserCall::Operand>& recorded = op.user.value().operands;
  Call call;
  for (const UserCall::Operand& operand : recorded)
    add_recorded_input(m.random, call, operand, plain);
  const std::vector<Operand> inputs = m.draw.adopt_inputs(call, call);
  std::vector<Operand> tensors;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    tensors.push_back(passed_on(m, inputs[i], recorded[i].any_strides));
    // A compiler must not move this read past the write.
    if (recorded[i].after)
      perhaps(m, 0.4, m.random.one_of({Family::arithmetic, Family::copy}), tensors.back());
  }
  for (Ref* use : uses(op)) *use = tensors.at(use->index);
  const auto append = [&] { return m.draw.try_repeat([&](Draw& /*draw*/) { return op; }); };
  if (!append()) throw NoFit{};
  const Ref ref = op_ref(m.draw.ops().size() - 1);
  // Two equal calls invite common subexpression elimination.
  if (m.random.chance(0.15)) append();
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (recorded[i].after) m.draw.must_return({tensors[i]});
    if (recorded[i].after) perhaps(m, 0.5, Family::arithmetic, tensors[i]);
    perhaps(m, 0.2, Family::write, m.random.chance(0.5) ? inputs[i] : tensors[i]);
  }
  if (op_info(op).is_statement) return;
  const Operand result{ref, m.draw.layout(ref)};
  m.draw.must_return({result});
  perhaps(m, 0.5, Family::arithmetic, result);
  perhaps(m, 0.25, Family::write, result);
}

}  // namespace

Program generate_user_program(Random& random, const GeneratorOptions& generator) {
  const Environment& target = generator.target;
  const Shares& shares = generator.profile.shares;
  const bool exported = target.backend == Backend::aoti;
  const Op& first = random.element_of(*target.examples);
  for (int attempt = 0; attempt < kAttemptsAtAUserProgram; ++attempt) {
    const SwarmWeights swarm = random_swarm_weights(random, generator, false, false);
    Builder::Options options{swarm.dtypes, {}, false, exported, true};
    if (random.chance(shares.switches)) add_random_switch(random, generator, options.compile);
    Builder builder(random, generator, options);
    MotifWriter writer(builder, random, nullptr);
    writer.keeps_wide_results = true;
    try {
      write_user_call(writer, first, exported);
      if (random.chance(0.3))
        write_user_call(writer, random.element_of(*target.examples), exported);
    } catch (const NoFit&) {
      continue;
    }
    append_random_ops(builder, random, swarm, random.between(0, 3));
    Program program = builder.finish();
    // The sizes stay the example's, and the fake kernel meets them as symbols.
    if (!exported && shares.dynamic > 0 && random.chance(0.25))
      program.compile.shapes = Shapes::dynamic;
    add_compile_options(random, generator, program);
    if (has_user_op(program) && !why_cannot_run(target, target.backend, program)) return program;
  }
  throw UserError(cat("no program can call ", first.user.value().function,
                      ". Do the filters and this device allow its dtypes?"));
}

}  // namespace viewfuzz
