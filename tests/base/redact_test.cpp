#include "base/redact.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace viewfuzz {
namespace {

// Made up, and put together here so that no scanner takes this file for a leak.
const std::string kKey = cat("q7Zp", "2LmX9", "rT4vB8", "nK1sD6wY3");

TEST(Redaction, TakesOutASecretHoweverItIsGiven) {
  for (const std::string& text :
       {cat("login('hf_", kKey, "')"), cat("401 for ghp_", kKey), cat("api_key = '", kKey, "'"),
        cat("os.environ['WANDB_API_KEY'] = '", kKey, "'"), cat("{\"password\": \"", kKey, "\"}"),
        cat("https://me:", kKey, "@example.com/a"), cat("https://example.com/a?x=1&sig=", kKey),
        cat("Authorization: Bearer ", kKey), cat("os.getenv('MY_TOKEN', '", kKey, "')"),
        cat("-----BEGIN PRIVATE KEY-----\n", kKey, "\n-----END PRIVATE KEY-----")})
    EXPECT_EQ(publishable(text).find(kKey), std::string::npos) << publishable(text);
  EXPECT_EQ(without_keys(cat("connect('", kKey, "')")), "connect('REDACTED')");
}

TEST(Redaction, TakesOutTheValueOfASecretVariable) {
  setenv("VIEWFUZZ_TEST_PASSWORD", "correct horse", 1);
  EXPECT_EQ(publishable("bad login: correct horse"), "bad login: REDACTED");
  unsetenv("VIEWFUZZ_TEST_PASSWORD");
}

TEST(Redaction, LeavesWhatAModelsScriptOrdinarilyHolds) {
  const std::string source =
      "load('sentence-transformers/all-MiniLM-L6-v2', pad_token='<pad>', tokenizer='bert-base')\n"
      "load('meta-llama/Meta-Llama-3-8B-Instruct', token=True, cls_token='[CLS]')\n"
      "options = {'max_autotune_gemm_backends': 'TRITON', 'key': 'float8_e4m3fn'}\n"
      "open('data/home/train.txt')  # https://github.com/pytorch/pytorch/issues/1\n";
  EXPECT_EQ(without_home(without_keys(source)), source);
}

TEST(Redaction, NamesNobodysHomeAndKeepsAReprosSearchPath) {
  EXPECT_EQ(publishable(R"(File "/home/ci/env/torch/a.py", from /Users/dev/b.py)"),
            R"(File "~/env/torch/a.py", from ~/b.py)");
  EXPECT_EQ(publishable("sys.path.append(\"/home/ci/lib\")\n"),
            "sys.path.append(os.path.expanduser(\"~/lib\"))\n");
}

TEST(Redaction, GetsThroughAWordOfAMegabyte) {
  const std::string text = cat('"', std::string(1 << 20, 'f'), '"');
  EXPECT_EQ(publishable(text), text);
}

}  // namespace
}  // namespace viewfuzz
