#include "repro/short_parts.h"

#include <cmath>

#include "python/render.h"
#include "repro/repro.h"

namespace viewfuzz {
namespace {

// The default tolerances of torch.testing.assert_close.
Real default_tolerance(Real size, DType part) {
  if (!is_arithmetic_float(part)) return 0;
  if (part == DType::float64) return 1e-7L + 1e-7L * size;
  return 1e-5L + size * (part == DType::float32   ? 1.3e-6L
                         : part == DType::float16 ? 1e-3L
                                                  : 1.6e-2L);
}

}  // namespace

bool is_within_tolerance(const Bound& bound, DType part) {
  const Interval& range = bound.range;
  if (is_exact(bound, part) || !interval::has_numbers(range)) return true;
  return interval::is_finite(range) &&
         range.hi - range.lo <=
             default_tolerance(std::min(std::abs(range.lo), std::abs(range.hi)), part);
}

std::string spell_exit_codes(const Failure& failure, const Environment& environment) {
  std::string code = "2";
  if (failure.kind == Kind::compile_error) {
    const std::string words = stable_words(failure.error);
    code = cat("1 if ", python_string(words.empty() ? failure.error.type : words),
               " in f\"{e[0]} {e[1]}\" else 2");
  }
  return cat("import os, sys\nsys.excepthook = lambda *e: (sys.__excepthook__(*e), os._exit(", code,
             "))  # exit code 1 is for the bug\n", spell_variables(environment).text,
             "import torch\n");
}

}  // namespace viewfuzz
