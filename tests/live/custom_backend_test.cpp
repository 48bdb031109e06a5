#include "judge/custom_backend.h"

#include "cli/command.h"
#include "ops/validate.h"
#include "target/worker.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

// If a later torch mends this bug, it needs another of AOTAutograd's.
TEST(LiveCustomBackend, AnHonestBackendIsNotChargedWithABugOfAotAutograd) {
  const ScratchFolder scratch;
  Worker worker({wanted_environment({{}, {}}).python, "cpu",
                 Backend::named("graph_runner:on_aot_autograd"), source_root() / "tests/backends"},
                Seconds(120), scratch.path());
  const Program program =
      program_from_json(read_file(source_root() / "corpus/bugs/unfold_write/witness.json"));
  const Verdict verdict = judge(worker, program);
  ASSERT_EQ(verdict.outcome, Outcome::diverge) << verdict.reason;
  EXPECT_HAS(without_torch_failures(worker, program, verdict).reason,
             "AOTAutograd fails in the same way");

  RunOptions on_dynamo = Backend::named("graph_runner:plain");
  on_dynamo.explains = true;
  EXPECT_FALSE(worker.run(program, on_dynamo).entered_aot_autograd);
}

}  // namespace
}  // namespace viewfuzz
