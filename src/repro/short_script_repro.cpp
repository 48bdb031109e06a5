// Short repros of users' scripts. The script runs twice, and in the first run torch.compile does
// nothing.
#include <algorithm>

#include "base/redact.h"
#include "python/render.h"
#include "repro/short_parts.h"
#include "repro/short_repro.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kRun = R"py(
def run(compiler):
    def recording(model=None, **options):
        if model is None:
            return lambda function: recording(function, **options)
        compiled = compiler(model, **options)
        return lambda *args, **kwargs: calls.append((compiled(*args, **kwargs), args, kwargs)) or calls[-1][0]
    calls, torch.compile = [], recording
    torch.manual_seed(0)
    exec(SCRIPT, globals())
)py";

constexpr std::string_view kReturnResults = "    return [result for result, _, _ in calls]\n";

constexpr std::string_view kReturnVariables =
    R"py(    names = [name for name in compile(SCRIPT, "", "exec").co_names if name in globals()]
    return leaves(calls, "calls") + [one for name in names for one in leaves(globals()[name], name)]

def leaves(value, path, depth=6):
    if isinstance(value, (dict, list, tuple, collections.deque)):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
    elif getattr(value, "__module__", "") == __name__ and not hasattr(value, "__code__"):
        parts = [(name, getattr(value, name, "unset")) for name in dir(value) if name[0] != "_"]
    else:
        return [] if callable(value) else [(path, value.detach() if torch.is_tensor(value) else repr(value))]
    return [one for key, part in parts if depth for one in leaves(part, f"{path}[{key!r}]", depth - 1)]
)py";

constexpr std::string_view kCompareResults =
    "torch.testing.assert_close(actual, expected, equal_nan=True)\n";

constexpr std::string_view kCompareVariables =
    R"py(assert [path for path, _ in actual] == [path for path, _ in expected], (actual, expected)
for (path, ours), (_, theirs) in zip(actual, expected):
    if torch.is_tensor(theirs):
        torch.testing.assert_close(ours, theirs, equal_nan=True, msg=lambda text: f"{path}: {text}")
    else:
        assert ours == theirs, f"{path}: eager {theirs}, compiled {ours}"
)py";

}  // namespace

std::vector<std::string> short_script_repros(const std::string& source, const Failure& failure,
                                             const Environment& environment, int threads) {
  const auto script = [&](std::string_view imports, std::string_view end, std::string_view check) {
    return publishable(cat(
        spell_exit_codes(failure, environment), imports, "\nSCRIPT = ", python_block_string(source),
        '\n', kRun, end, "\ntorch.set_num_threads(", threads,
        ")\neager, real = lambda model, **options: model, torch.compile\n"
        "expected, actual = map(run, [eager, eager if \"--eager\" in sys.argv else real])\n",
        check.empty() ? "" : kEndOfOtherErrors, check));
  };
  if (failure.kind == Kind::compile_error) return {script("", kReturnResults, "")};
  const auto is_close = [&](const Bound& bound) {
    return is_within_tolerance(bound, part_of(failure.allowed.dtype));
  };
  if (!std::ranges::all_of(failure.allowed.bounds, is_close)) return {};
  const std::string by_variables =
      script("import collections\n", kReturnVariables, kCompareVariables);
  if (failure.kind == Kind::mutation) return {by_variables};
  if (failure.kind != Kind::value && failure.kind != Kind::shape && failure.kind != Kind::dtype)
    return {};
  return {script("", kReturnResults, kCompareResults), by_variables};
}

}  // namespace viewfuzz
