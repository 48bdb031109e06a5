#include "generators/motif.h"

#include <gtest/gtest.h>

#include "generators/generator.h"
#include "python/render.h"
#include "reference/aten.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

// A motif as it is written, without perturbations.
struct Unperturbed {
  explicit Unperturbed(int seed, std::string_view preferred = "")
      : compile{.switches =
                    preferred.empty() ? std::set<std::string>{} : std::set{std::string(preferred)}},
        random(seed, 0) {}

  GeneratorOptions generator;
  Compile compile;
  Random random;
  Builder builder{random, generator, {std::vector<double>(all_dtypes().size(), 1), compile}};
  MotifWriter writer{builder, random, nullptr};
};

TEST(Motifs, MostlyGetToTheirEnd) {
  for (const Motif& motif : motifs()) {
    int finished = 0;
    for (int seed = 0; seed < 40; ++seed) {
      try {
        Unperturbed unperturbed(seed, motif.preferred_switch);
        motif.write(unperturbed.writer);
        ++finished;
      } catch (const NoFit&) {
        // Counted by what is missing.
      }
    }
    EXPECT_GE(finished, 24) << motif.name;
  }
}

TEST(Motifs, CornersReachNearlyEveryOpWithEmptyAndWithFullTensors) {
  std::array<std::set<std::string>, 2> reached;
  GeneratorOptions generator;
  generator.profile.shares = {.motif = 1, .backward = 0};
  generator.profile.motifs = {"corners", "model corners"};
  for (int index = 0; index < 700; ++index) {
    const Program program = generate_program(1, index, generator);
    const std::vector<Input>& inputs = program.calls.front().inputs;
    const bool is_empty = !inputs.empty() && numel(inputs.front().layout.shape) == 0;
    for (const Op& op : program.ops) reached.at(is_empty ? 1 : 0).insert(op.schema);
  }
  EXPECT_GT(reached[0].size(), op_table().size() * 8 / 10);
  EXPECT_GT(reached[1].size(), op_table().size() * 4 / 10);
}

// torch's kernel may fuse the multiply and the add, or not. So each spelling is held to the bits of
// the scale and the offset, by rows whose data is 0 or 1, and to its envelope on the rest.
TEST(Motifs, BothSpellingsOfRowwiseUnpackingAgreeWithTorchsOwnOp) {
  for (int seed = 0; seed < 40; ++seed) {
    const Unpacking way = seed % 2 == 0 ? Unpacking::bitcast : Unpacking::shifts;
    Unperturbed unperturbed(seed);
    const Operand result = unpack_rows(unperturbed.writer, random_rows(unperturbed.writer), way);
    Program program = unperturbed.builder.finish();
    program.outputs = {result};
    EXPECT_EQ(has(render_function(program), "<< 24"), way == Unpacking::shifts);

    const Shape shape = program.calls[1].inputs[0].layout.shape;
    Bytes& exact = program.calls[1].buffers[0].data;
    for (std::size_t i = 0; i < exact.size(); ++i)
      exact[i] &= static_cast<std::int64_t>(i) % shape[1] < shape[1] - 8 ? 1 : 0xff;

    const Expectation expectation = expect_generated(program);
    for (std::size_t c = 0; c < 2; ++c) {
      const aten::Tensor rows =
          aten::from_bytes(DType::uint8, shape, program.calls[c].buffers[0].data);
      const aten::Tensor torchs = aten::call(
                                      {"quantized::embedding_bag_byte_unpack", {x0}},
                                      [&](Ref /*ref*/) -> auto& { return rows; })
                                      .front();
      const std::vector<Bound>& bounds = expectation[c].outputs[0].bounds;
      for (std::size_t i = 0; i < bounds.size(); ++i) {
        ASSERT_TRUE(
            allows(bounds[i], bits_at(torchs.storage.data(), i, DType::float32), DType::float32));
        ASSERT_TRUE(c == 0 || is_exact(bounds[i], DType::float32));
      }
    }
  }
}

TEST(Shards, AreCopiedOnlyBetweenTheSamePlacesOfTwoWeights) {
  GeneratorOptions generator;
  generator.target.subclass = "torchao-int4";
  int copies = 0;
  for (int index = 0; index < 40; ++index) {
    const Program program = generate_program(1, index, generator);
    Interpreter interpreter;
    interpreter.load(program.calls.front());
    for (const Op& op : program.ops) {
      interpreter.run(op);
      if (!writes(op)) continue;
      ++copies;
      EXPECT_EQ(interpreter.describe(operands(op)[0]).layout,
                interpreter.describe(operands(op)[1]).layout);
    }
  }
  EXPECT_GT(copies, 10);
}

}  // namespace
}  // namespace viewfuzz
