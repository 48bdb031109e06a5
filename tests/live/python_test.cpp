// Programs with Python in them, through a real worker.
#include "base/files.h"
#include "cli/command.h"
#include "generators/generator.h"
#include "judge/judge.h"
#include "python/render.h"
#include "target/worker.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

using LivePython = CliTest;

// Uncompiled, each spelling must keep its ops inside their envelopes, and two runs must end alike.
TEST_F(LivePython, GeneratedProgramsMeanWhatTheReferenceSays) {
  const ScratchFolder scratch;
  Worker worker({wanted_environment({{}, {}}).python, "cpu", Backend::eager}, Seconds(60),
                scratch.path());
  const GeneratorOptions generator{profile_named("python")};
  constexpr int programs = 400;
  int agreeing = 0;
  for (int index = 0; index < programs; ++index) {
    const Program program = generate_program(11, index, generator);
    const Verdict verdict = judge(worker, program, Backend::uncompiled);
    agreeing += verdict.outcome == Outcome::agree ? 1 : 0;
    const bool raises_by_its_values = verdict.outcome == Outcome::invalid &&
                                      !has(verdict.reason, "NameError") &&
                                      !has(verdict.reason, "UnboundLocalError");
    EXPECT_TRUE(verdict.outcome == Outcome::agree || raises_by_its_values)
        << explain(verdict) << '\n'
        << render_listing(program);
  }
  EXPECT_GT(agreeing, programs * 95 / 100);
}

TEST_F(LivePython, AWrongTensorInAListIsReducedToARepro) {
  Program program = program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}, {"abs", {t(0)}}});
  program.python = {{{"module with hooks"}, 0, 2},
                    {{"queue.rotate($int)", "n"}, 1},
                    {{"u.add_($tensor.detach())", "w"}, 1}};
  const std::string file = save("program.json", program);
  EXPECT_EQ(viewfuzz({"check", file, "--backend", "aot_eager"}).code, 0);
  const Ran reduced =
      viewfuzz({"minimize", file, "--backend", "faulty:loses_a_write", "-o", path("repro.py")});
  EXPECT_HAS(reduced.out, "loses or changes a side effect of `u.add_(tensor.detach())`");
  const std::string repro = read_file(path("repro.py"));
  EXPECT_FALSE(has(repro, "Block") || has(repro, "rotate")) << repro;
  EXPECT_EQ(std::pair(python(repro).code, python(repro, "--eager").code), std::pair(1, 0));
}

}  // namespace
}  // namespace viewfuzz
