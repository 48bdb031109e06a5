#include <random>

#include "tests/support/reports.h"

namespace viewfuzz {
namespace {

constexpr const char* kReadJunit = R"(
import json
import xml.etree.ElementTree as xml

suite = xml.parse("r.xml").find("testsuite")
cases = []
for case in suite:
    parts = {part.tag: {**part.attrib, "text": part.text} for part in case}
    outcome = "failure" if "failure" in parts else "skipped" if "skipped" in parts else "pass"
    cases.append({**case.attrib, **parts, "outcome": outcome})
print(json.dumps({**suite.attrib, "cases": cases}))
)";

class JunitReport : public ReportTest {
 protected:
  // The suite as Python's XML parser reads it.
  nlohmann::json suite() const {
    report({"-o", "r.xml"});
    const Ran ran = python(kReadJunit);
    EXPECT_EQ(ran.code, 0) << ran.err;
    return ran.json();
  }
};

TEST_F(JunitReport, FailsOnlyForNewAndRegressedFindingsAboveLowSeverity) {
  const std::map<Id, std::string> expected{{add(Severity::high, Status::fresh), "failure"},
                                           {add(Severity::medium, Status::regressed), "failure"},
                                           {add(Severity::low, Status::fresh), "skipped"},
                                           {add(Severity::low, Status::regressed), "skipped"},
                                           {add(Severity::high, Status::known), "skipped"},
                                           {add(Severity::high, Status::ignored), "skipped"},
                                           {add(Severity::high, Status::fixed), "pass"},
                                           {add(Severity::low, Status::fixed), "pass"}};
  nlohmann::json read = suite();
  std::map<Id, std::string> outcomes;
  for (const nlohmann::json& entry : read["cases"])
    outcomes[std::stoll(entry.at("name").get<std::string>().substr(1))] = entry.at("outcome");
  EXPECT_EQ(outcomes, expected);
  EXPECT_EQ(read["tests"], "8");
  EXPECT_EQ(read["failures"], "2");
  EXPECT_EQ(read["skipped"], "4");
  EXPECT_HAS(read["cases"][0]["failure"]["text"], "x.unfold(0, 2, 2)");
}

TEST_F(JunitReport, HasOnePassingCaseWithoutFindings) {
  nlohmann::json read = suite();
  EXPECT_EQ(read["tests"], "1");
  ASSERT_EQ(read["cases"].size(), 1);
  EXPECT_EQ(read["cases"][0]["outcome"], "pass");
}

TEST_F(JunitReport, KeepsMarkupAsTextAndShowsControlCharacters) {
  Sample sample = markup_sample();
  sample.finding.detail = "a\tb\nc \x1b[0m \xc3 \uffff";
  add(sample);
  nlohmann::json entry = suite()["cases"][0];
  EXPECT_EQ(entry["name"], "#1 " + kMarkup);
  EXPECT_EQ(entry["failure"]["message"], "a\tb\nc \u241b[0m \ufffd \ufffd");
  EXPECT_HAS(entry["failure"]["text"], sample.body.traceback);
}

TEST_F(JunitReport, IsValidWhateverBytesTheTextHolds) {
  std::mt19937 random(1);
  for (const Status status : {Status::fresh, Status::known, Status::fixed}) {
    Sample sample = bare_sample();
    sample.finding.status = status;
    for (std::string* text : {&sample.finding.title, &sample.finding.detail, &sample.finding.note,
                              &sample.body.traceback}) {
      *text = "\xed\xa0\x80 \xf4\x90\x80\x80 \xc0\x80 \ufffe";
      for (int i = 0; i < 5000; ++i) *text += static_cast<char>(random());
    }
    add(sample);
  }
  EXPECT_EQ(suite()["cases"].size(), 3);
}

}  // namespace
}  // namespace viewfuzz
