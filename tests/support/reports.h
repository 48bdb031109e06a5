// A database to fill with findings, for tests of `viewfuzz report`.
#pragma once

#include "store/store.h"
#include "tests/support/cli.h"

namespace viewfuzz {

// Means something in HTML, XML or Markdown, and must be shown as it is.
inline const std::string kMarkup =
    "</script><!-- <img src=x onerror=\"document.title='run'\"> ]]> &amp; ``` | @someone #12 "
    "[a](b) *c* {{data}} `";

// The path of a program on PATH, or empty.
std::string find_program(const std::string& name);

struct Sample {
  Finding finding;
  FindingBody body;
};

// A high finding with nothing but a program, a title, a detail and a script.
Sample bare_sample();

// The same with all details: x[4] is wrong, and an output that should be fresh is x.
Sample full_sample();

// kMarkup is in every text.
Sample markup_sample();

class ReportTest : public CliTest {
 protected:
  // Stores the sample as a finding of its own, in the latest campaign.
  Id add(const Sample& sample, int hits = 1);
  Id add(Severity severity, Status status);

  // What a `viewfuzz report` that must succeed prints.
  std::string report(std::vector<std::string> flags) const;

  Environment environment{.python = "/opt/env/bin/python", .device = "cpu", .torch = "2.11.0"};
  Store store{path("viewfuzz.db"), Store::Mode::create};
  Id campaign = store.begin_campaign(environment, 7, "default", 1);

 private:
  Id hits_ = 0;
  Id findings_ = 0;
};

}  // namespace viewfuzz
