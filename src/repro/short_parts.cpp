#include "repro/short_parts.h"

#include <algorithm>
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

// Whether any two values that the bound allows are close, by those defaults.
bool is_within_tolerance(const Bound& bound, DType part) {
  const Interval& range = bound.range;
  if (is_exact(bound, part) || !interval::has_numbers(range)) return true;
  return interval::is_finite(range) &&
         range.hi - range.lo <=
             default_tolerance(std::min(std::abs(range.lo), std::abs(range.hi)), part);
}

std::vector<Comparison> comparisons_of_elements(const std::string& tensor, const Failure& failure) {
  const std::vector<Bound>& bounds = failure.allowed.bounds;
  const DType part = part_of(failure.allowed.dtype);
  const auto is_close = [&](const Bound& bound) { return is_within_tolerance(bound, part); };
  const auto is_fixed = [&](const Bound& bound) { return is_exact(bound, part); };
  const auto has_nan = [&](const Bound& bound) { return is_float(part) && bound.range.nan; };
  const std::string nans = std::ranges::any_of(bounds, has_nan) ? ", equal_nan=True" : "";
  const Bound& wrong = bounds.at(failure.first_wrong);
  std::string subject = tensor;
  if (!std::ranges::all_of(bounds, is_close) || !failure.allowed.places.empty()) {
    if (!is_close(wrong) || is_complex(failure.allowed.dtype)) return {};
    subject += cat(".flatten()[", number_at(failure.allowed, failure.first_wrong), ']');
  }
  const bool is_exact_all =
      subject == tensor ? std::ranges::all_of(bounds, is_fixed) : is_fixed(wrong);
  if (!is_exact_all || !is_arithmetic_float(part)) return {{subject, true, nans}};
  if (failure.severity == Severity::low && is_real(failure.allowed.dtype) && nans.empty() &&
      interval::touches_zero(wrong.range))
    return {{subject + ".signbit()", true}, {subject, true}};
  return {{subject, true, nans}, {subject, true, nans + ", rtol=0, atol=0"}};
}

}  // namespace

std::vector<Comparison> comparisons_for(const Failure& failure,
                                        const std::function<std::string(TensorRef)>& spell) {
  const auto tensor = [&] { return spell(failure.subject); };
  switch (failure.kind) {
    case Kind::value:
    case Kind::grad:
    case Kind::mutation:
      return comparisons_of_elements(tensor(), failure);
    case Kind::state: {
      const std::string& name = failure.variable.first;
      return {{cat("repr(", name.find("log") == std::string::npos ? name : "log", ')')}};
    }
    case Kind::alias:
      return {{cat("torch._C._is_alias_of(", tensor(), ", ", spell(failure.other), ')')}};
    case Kind::dtype:
      return {{tensor() + ".dtype"}};
    case Kind::shape:
      if (failure.subject.role == TensorRef::Role::none) return {};
      return {{tensor() + ".shape"}};
    case Kind::layout:
      if (std::ranges::all_of(failure.eager.shape, [](std::int64_t size) { return size > 1; }))
        return {{tensor() + ".stride()"}};
      return {{tensor() + ".squeeze().stride()"}};
    case Kind::compile_error:
      return {{}};
    case Kind::memory:
    case Kind::crash:
    case Kind::timeout:
      break;
  }
  return {};
}

std::string spell_check(const Comparison& comparison) {
  return cat("sys.excepthook = sys.__excepthook__\n",
             comparison.is_tensor
                 ? cat("torch.testing.assert_close(actual, expected", comparison.keywords, ")\n")
                 : "assert actual == expected, (actual, expected)\n");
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
