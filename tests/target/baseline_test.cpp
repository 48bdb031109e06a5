// Baselines of a package that is only called torch, and so starts at once.
#include "target/baseline.h"

#include <deque>

#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

constexpr const char* kOldModule = R"("""A module."""
TABLE = {
    "a": 1,
    "b": lambda x: x + 1,
}

def double(x):
    if x > 0:
        x += 0
        return 2 * x
    return 0
)";

class Baselines : public CliTest {
 protected:
  Baselines() {
    make_folder(path("site/torch/_inductor"));
    write_file(path("site/torch/__init__.py"), "");
    write_file(path("site/torch/_inductor/__init__.py"), "");
    write_file(module, kOldModule);
    write_file(tested.python, cat("#!/bin/sh\nPYTHONPATH=", path("site"),
                                  ":$PYTHONPATH exec python3 -B \"$@\"\n"));
    std::filesystem::permissions(tested.python, std::filesystem::perms::owner_all);
    git({"init", "-q"});
    git({"add", "."});
    git({"-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qm", "old"});
  }

  std::string git(std::vector<std::string> words) const {
    words.insert(words.begin(), {"git", "-C", path("site")});
    return run(words).out;
  }

  void edit(const std::string& from, const std::string& to) const {
    std::string text = read_file(module);
    write_file(module, text.replace(text.find(from), from.size(), to));
  }

  Baseline baseline_of(const BaselineSource& source) {
    return make_baseline(source, tested, scratches.emplace_back().path());
  }

  Baseline without(const std::string& patch) {
    return baseline_of({BaselineSource::Kind::patch, "my.patch", patch});
  }

  std::string changed_lines() {
    Environment marked = tested;
    const Change change = mark_change(baseline_of({BaselineSource::Kind::revision, "HEAD"}), marked,
                                      scratches.emplace_back().path());
    overlay = marked.overlay;
    return join(change.lines, "; ", [](const ChangedLine& line) {
      return cat(line.line, line.at_import ? " at import" : "");
    });
  }

  // What a program prints once the overlay is installed.
  std::string printed(const std::string& folder, const std::string& code) {
    const Ran ran = run(
        {tested.python, "-c",
         "import sys; sys.path.append(sys.argv[1]); from runtime.changes import overlay, reached; "
         "reached.listen(sys.argv[2]); overlay.install(sys.argv[2]); "
         "from torch._inductor.a import *; " +
             code,
         source_root() / "src", folder});
    return ran.out + ran.err;
  }

  std::string module = path("site/torch/_inductor/a.py");
  Environment tested{.python = path("python")};
  std::deque<ScratchFolder> scratches;
  std::string overlay;
};

TEST_F(Baselines, TheOldSourcesAreImportedAlsoByChildProcessesAndTheFilesStayAsTheyAre) {
  edit("2 * x", "3 * x");
  const std::string now = read_file(module);
  const std::string code =
      "import inspect, subprocess; print(double(1), '2 * x' in inspect.getsource(double), "
      "flush=True); "
      "subprocess.run([sys.executable, '-B', '-c', 'from torch._inductor.a import *; "
      "print(double(1))'])";
  for (const Baseline& baseline :
       {without(git({"diff"})), baseline_of({BaselineSource::Kind::revision, "HEAD"})})
    EXPECT_EQ(printed(baseline.environment.overlay, code), "2 True\n2\n");
  EXPECT_EQ(read_file(module), now);
}

TEST_F(Baselines, AChangeIsNamedByItsOwnBranchAndNotByThoseBeforeIt) {
  write_file(module, read_file(module) +
                         "def pick(x):\n    if x.earlier:\n        return 1\n"
                         "    elif x.own:\n        return 2\n");
  git({"-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qam", "more"});
  edit("x.own:\n        return 2", "x.own:\n        return 3");
  const Change change = mark_change(baseline_of({BaselineSource::Kind::revision, "HEAD"}), tested,
                                    scratches.emplace_back().path());
  EXPECT_TRUE(change.words.contains("own"));
  EXPECT_FALSE(change.words.contains("earlier"));
}

TEST_F(Baselines, APatchMayBeSavedInAnyUsualWay) {
  edit("2 * x", "3 * x");
  const std::string usual = git({"diff"});
  for (const std::string& patch :
       {"\xEF\xBB\xBF" + join(split_lines(usual), "\r\n"),
        "Subject: a mail\n\n" + usual + "-- \n2.39\n", git({"diff", "--no-prefix"}),
        git({"diff", "-U0"}), git({"diff", "--relative=torch/"})})
    EXPECT_EQ(read_file(without(patch).old_sources / "_inductor/a.py"), kOldModule) << patch;
}

TEST_F(Baselines, AddedDeletedAndRenamedModulesAreUndone) {
  git({"mv", "torch/_inductor/a.py", "torch/_inductor/b.py"});
  write_file(path("site/torch/c.py"), "C = 1\n");
  git({"add", "."});
  for (const Baseline& baseline :
       {without(git({"diff", "HEAD"})), without(git({"diff", "HEAD", "--no-renames"})),
        baseline_of({BaselineSource::Kind::revision, "HEAD"})}) {
    EXPECT_EQ(printed(baseline.environment.overlay,
                      "import torch.c; print(double(1), hasattr(torch.c, 'C'))"),
              "2 False\n");
  }
}

TEST_F(Baselines, OneThatCannotBeMadeSaysWhy) {
  edit("2 * x", "3 * x");
  const std::string patch = git({"diff"});
  edit("3 * x", "2 * x");
  EXPECT_HAS(error_of([&] { without(patch); }), "--baseline-patch my.patch: it is not applied");
  edit("2 * x", "4 * x");
  EXPECT_HAS(error_of([&] { without(patch); }), "another torch");
  EXPECT_HAS(error_of([&] { without("some notes"); }), "no unified diff");
  EXPECT_HAS(error_of([&] {
               without("--- a/aten/src/X.cpp\n+++ b/aten/src/X.cpp\n@@ -1 +1 @@\n-a\n+b\n");
             }),
             "needs a build of its own");
  EXPECT_HAS(error_of([&] {
               baseline_of({BaselineSource::Kind::revision, "--output=x"});
             }),
             "no such commit");
  EXPECT_HAS(error_of([&] {
               baseline_of({BaselineSource::Kind::python, "/bin/false"});
             }),
             "the baseline cannot be used");
  std::filesystem::remove_all(path("site/.git"));
  EXPECT_HAS(error_of([&] {
               baseline_of({BaselineSource::Kind::revision, "HEAD"});
             }),
             "no git checkout");
}

TEST_F(Baselines, OnlyCodeCountsAsChangedAndADeletionIsItsNeighbour) {
  edit("def double(x):", "# Twice.\ndef double(x):");
  EXPECT_EQ(changed_lines(), "");
  edit("        x += 0\n", "");
  edit(R"("a": 1)", R"("a": 2)");
  edit("x + 1", "x + 2");
  EXPECT_EQ(changed_lines(), "3 at import; 4; 10");
}

TEST_F(Baselines, MarkersTellComingNearFromReachingAndChangeNoResult) {
  edit("2 * x", "3 * x");
  edit("x + 1", "x + 2");
  ASSERT_EQ(changed_lines(), "4; 10");
  EXPECT_EQ(printed(overlay,
                    "[print(f(), reached.take()) for f in "
                    "(lambda: TABLE['b'](1), lambda: double(0), lambda: double(1))]"),
            "3 [0]\n0 [2]\n3 [1, 2]\n");
}

TEST_F(Baselines, ATritonHelperIsReachedByCodeThatCallsItOrOneOfItsCallers) {
  write_file(module, R"(import types
triton = types.SimpleNamespace(jit=lambda function: function)

@triton.jit
def inner(x):
    return 2 * x

@triton.jit
def outer(x):
    return reduce(x, inner)

@triton.jit
def other(x):
    return x
)");
  git({"-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qam", "kernels"});
  edit("2 * x", "3 * x");
  ASSERT_EQ(changed_lines(), "6");
  EXPECT_EQ(printed(overlay,
                    "[print(reached.read_generated_code(f'helpers.{name}(x)'), reached.take()) "
                    "for name in ('other', 'outer')]"),
            "[] []\n['outer'] [0]\n");
}

TEST(BaselineCheck, TheVerySameTorchIsSaidAndAnotherDeviceRefused) {
  const Environment tested{.device = "cuda", .torch = "2.11", .sources = "ab"};
  Baseline baseline{{BaselineSource::Kind::python, "old"}, tested};
  EXPECT_HAS(check_comparable(baseline, tested), "the very same torch");
  baseline.environment.sources = "cd";
  EXPECT_EQ(check_comparable(baseline, tested), "");
  baseline.environment.device = "cpu";
  EXPECT_HAS(error_of([&] { check_comparable(baseline, tested); }), "the baseline runs on cpu");
}

}  // namespace
}  // namespace viewfuzz
