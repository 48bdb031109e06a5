#include "tests/support/reports.h"

#include <unistd.h>

#include "base/text.h"

namespace viewfuzz {

std::string find_program(const std::string& name) {
  const char* folders = std::getenv("PATH");
  std::istringstream list(folders == nullptr ? "" : folders);
  for (std::string folder; std::getline(list, folder, ':');) {
    if (std::string path = cat(folder, '/', name); access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

Sample bare_sample() {
  return {{.kind = Kind::mutation,
           .severity = Severity::high,
           .stage = Stage::aot_autograd,
           .title = "unfold(), mul_(): an input is left with wrong data",
           .detail = "x[4] after the call: eager 5.0, compiled 0.0"},
          {.program = program_of({{DType::float32, {1, 2, 3, 4, 5}}},
                                 {{"unfold", {x0, 0, 2, 2}}, {"mul_.Tensor", {t(0), 2}}}),
           .repro = "import torch\n\nprint(\"1 < 2 & \u00e9\")\n"}};
}

Sample full_sample() {
  Sample sample = bare_sample();
  sample.body.traceback = "Traceback (most recent call last):\nAssertionError: the tail\n";
  sample.body.details = {
      .subject = "x after the call: float32[5]",
      .elements = {{"[3]", "8.0", "8.0", "8.0", "8.0", false},
                   {"[4]", "5.0", "0.0", "5.0", "5.25", true}},
      .wrong = 1,
      .total = 5,
      .eager_memory = {{"x", "float32[5]", 0, {{0, 20}}}, {"output", "float32[2]", 1, {{0, 8}}}},
      .compiled_memory = {{"x", "float32[5]", 0, {{0, 20}}},
                          {"output", "float32[2]", 0, {{0, 4}, {8, 12}}}},
      .backends = {{Backend::eager, "agrees"},
                   {Backend::aot_eager, "wrong data"},
                   {Backend::inductor, "wrong data"}},
      .culprit = CompilerStep{CompilerStep::Kind::pass, "remove_noop_ops"},
      .workaround = "torch._inductor.config.pattern_matcher = False",
      .code = "def call(args):\n    return args\n"};
  return sample;
}

Sample markup_sample() {
  Sample sample = full_sample();
  Finding& finding = sample.finding;
  FindingDetails& details = sample.body.details;
  for (std::string* text : {&finding.title, &finding.detail, &finding.note, &finding.link,
                            &details.subject, &details.culprit->name, &details.backends[1].second,
                            &details.elements[1].allowed, &details.eager_memory[0].name}) {
    *text = kMarkup;
  }
  for (std::string* text :
       {&sample.body.traceback, &sample.body.repro, &details.workaround, &details.code}) {
    *text = cat("```\n", kMarkup, "\n````\n", kMarkup, '\n');
  }
  return sample;
}

Id ReportTest::add(const Sample& sample, int hits) {
  const std::string signature = cat("signature ", hits_);
  const Program& program = sample.body.program;
  for (int i = 0; i < hits; ++i, ++hits_)
    store.add_hit(campaign, {0, sample.finding.severity, signature}, {0, program, program});
  store.add_finding(campaign, hits_, {signature}, sample.finding, sample.body);
  for (int i = 1; i < hits; ++i) store.file_unreduced(hits_ - i, signature);
  return ++findings_;
}

Id ReportTest::add(Severity severity, Status status) {
  Sample sample = bare_sample();
  sample.finding.severity = severity;
  Finding finding = store.finding(add(sample));
  finding.status = status;
  store.mark(finding);
  return finding.id;
}

std::string ReportTest::report(std::vector<std::string> flags) const {
  flags.insert(flags.begin(), "report");
  const Ran ran = viewfuzz(flags);
  EXPECT_EQ(ran.code, 0) << ran.err;
  return ran.out;
}

}  // namespace viewfuzz
