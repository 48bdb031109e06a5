#include "repro/script_subjects.h"

#include <gtest/gtest.h>

namespace viewfuzz {
namespace {

std::string subjects_of(const Mismatch& mismatch) {
  std::vector<std::string> all;
  for (const ScriptSubject& one : script_subjects({}, {.outputs = {"output"}}, mismatch))
    all.push_back(one.comparison.subject);
  return join(all, "; ");
}

TEST(ScriptSubjects, LookAtTheOnePropertyThatDiffers) {
  const std::vector<std::pair<Mismatch, std::string>> cases{
      {{"returned", "output[1]", "2", "3"}, "repr(output[1])"},
      {{"returned", "output", "a list of 2", "a list of 1"}, "len(output)"},
      {{"returned", "output", "a list of 2", "a tuple of 2"}, "type(output).__name__"},
      {{"returned", "output", "the same object as log", "a list of 0"}, "output is log"},
      {{"effect", "what self.seen holds", "a list of 1", ""}, "len(self.seen)"},
      {{"effect", "self.layers.0.kept", "a tensor on cpu", ""},
       "type(self.layers._modules['0'].kept).__name__; self.layers._modules['0'].kept is before"},
      {{"gradient", "w.grad", "a tensor on cpu", "a tensor on cuda"},
       "weighted_gradients([w], [output])[0].device"},
      {{"earlier", "the call before's output[0]", "kept", "overwritten"},
       "earlier[0].equal(before)"}};
  for (const auto& [mismatch, expected] : cases) EXPECT_EQ(subjects_of(mismatch), expected);
}

TEST(ScriptSubjects, MakeNoCodeOfANameThatIsNoPlainPath) {
  for (const char* name : {"box.a; exit()", "table[print('x')]", "a tensor that a library keeps"})
    EXPECT_EQ(subjects_of({"effect", name, "1", "2"}), "") << name;
}

TEST(ScriptSubjects, LeaveOutElementsThatACorrectCompilerCouldMove) {
  const Bound loose{.range = {1, 2, false}};
  const Bound tight{.range = {1, 1, false}};
  Failure failure{.subject = {TensorRef::Role::output, 1}, .allowed = {.bounds = {loose, tight}}};
  const TensorNames names{.outputs = {"output[0]", "output[1]"}};
  EXPECT_TRUE(script_subjects(failure, names, std::nullopt).empty());
  failure.first_wrong = 1;
  EXPECT_EQ(script_subjects(failure, names, std::nullopt).at(0).comparison.subject,
            "output[1].flatten()[1]");
}

}  // namespace
}  // namespace viewfuzz
