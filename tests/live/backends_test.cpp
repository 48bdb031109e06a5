// Fuzzes the backends in tests/backends through real Dynamo, on the GPU if there is one.
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

struct Fault {
  std::string backend;
  std::string kind;
  std::string severity;
  std::string programs = "40";
};

class FaultyBackend : public CliTest, public testing::WithParamInterface<Fault> {};

TEST_P(FaultyBackend, IsCaughtWithASmallReproThatWorks) {
  const Fault& fault = GetParam();
  const Ran fuzzed = viewfuzz({"fuzz", "--backend", "faulty:" + fault.backend, "--seed", "1",
                               "--jobs", "1", "--programs", fault.programs, "--timeout",
                               fault.kind == "timeout" ? "2s" : "60s", "--json"});
  ASSERT_LE(fuzzed.code, 1) << fuzzed.err;
  EXPECT_EQ(fuzzed.json().at("programs").dump(), fault.programs);

  const nlohmann::json findings = viewfuzz({"list", "--json"}).json();
  const auto finding =
      std::find_if(findings.begin(), findings.end(), [&](const nlohmann::json& found) {
        return found.at("kind") == fault.kind && found.at("severity") == fault.severity;
      });
  ASSERT_NE(finding, findings.end()) << findings;
  EXPECT_LE(finding->at("ops"), 2);
  EXPECT_EQ(fuzzed.code, findings.front().at("severity") == "low" ? 0 : 1);

  // The script finds the backend by itself.
  variables.erase("PYTHONPATH");
  const std::string script = viewfuzz({"repro", finding->at("id").dump()}).out;
  EXPECT_EQ(python(script).code, 1);
  EXPECT_EQ(python(script, "--eager").code, 0);
}

INSTANTIATE_TEST_SUITE_P(Live, FaultyBackend,
                         testing::Values(Fault{"one_ulp", "value", "high"},
                                         Fault{"loses_a_write", "mutation", "high"},
                                         Fault{"drops_clone", "alias", "high"},
                                         Fault{"copies_a_view", "alias", "medium"},
                                         Fault{"widens_sum", "dtype", "high"},
                                         Fault{"keeps_reduced_dims", "shape", "high"},
                                         Fault{"transposes_storage", "layout", "low"},
                                         Fault{"raises", "compile_error", "medium"},
                                         Fault{"crashes", "crash", "high", "3"},
                                         Fault{"hangs", "timeout", "medium", "3"}),
                         [](const auto& info) { return info.param.backend; });

class LegalBackend : public CliTest, public testing::WithParamInterface<std::string> {};

// VIEWFUZZ_LEGAL_PROGRAMS=5000 makes this the full measurement.
TEST_P(LegalBackend, CausesNoHitAlthoughItDiffersFromEager) {
  const char* programs = std::getenv("VIEWFUZZ_LEGAL_PROGRAMS");
  variables["DEVIATIONS"] = path("deviations");
  const Ran fuzzed =
      viewfuzz({"fuzz", "--backend", "legal:" + GetParam(), "--profile", "arithmetic", "--seed",
                "1", "--programs", programs != nullptr ? programs : "500", "--json"});
  ASSERT_EQ(fuzzed.code, 0) << fuzzed.err;
  const nlohmann::json totals = fuzzed.json();
  EXPECT_EQ(totals.at("hits"), 0);
  EXPECT_LE(totals.at("invalid").get<int>() + totals.at("inconclusive").get<int>(),
            totals.at("programs").get<int>() / 100);
  EXPECT_GE(totals.at("float_checked_fraction"), 0.9);
  ASSERT_TRUE(std::filesystem::exists(path("deviations")));
  std::cout << totals.dump()
            << "\nresults unlike eager's: " << split_lines(read_file(path("deviations"))).size()
            << '\n';
}

INSTANTIATE_TEST_SUITE_P(Live, LegalBackend,
                         testing::Values("fp32_intermediates", "fused_multiply_add",
                                         "reordered_sums"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace viewfuzz
