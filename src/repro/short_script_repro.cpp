#include "repro/short_script_repro.h"

#include <regex>

#include "base/redact.h"
#include "ir/forms.h"
#include "python/render.h"
#include "repro/repro.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kEager =
    "lambda model=None, **options: (lambda f: f) if model is None else model";

// The weights are those of the runtime's backward(), for which the bounds hold.
constexpr std::string_view kGradients = R"py(def weighted_gradients(leaves, outputs):
    weighed = [y.flatten() * (torch.arange(i, i + y.numel(), device=y.device) % 3 + 1)
               for i, y in enumerate(outputs) if getattr(y, "requires_grad", False)]
)py";

constexpr std::string_view kStartOfRun = R"py(def run(compiler):
    class Done(BaseException): ...
    def watching(model=None, **options):
        if model is None:
            return lambda function: watching(function, **options)
        compiled = compiler(model, **options)
        def call(*args, **kwargs):
            if torch.compile is not watching:  # within another compiled call
                return compiled(*args, **kwargs)
)py";

constexpr std::string_view kNames = R"py(owner = getattr(model, "__self__", model)
function = getattr(owner, "forward", model)
names = {"self": owner, "args": args, **dict(zip(inspect.signature(function).parameters, args)), **kwargs}
)py";

// The script may go on to use a compiled module as a module.
constexpr std::string_view kShell = R"py(        if isinstance(model, torch.nn.Module):
            vars(shell := real(model, backend="eager"))["forward"] = call
            return shell
)py";

constexpr std::string_view kEndOfRun = R"py(    torch.manual_seed(0)
    try:
        exec(SCRIPT, globals())
    except Done as done:
        return done.args[0]
    sys.exit(2)
)py";

class ScriptWriter {
 public:
  ScriptWriter(const FailingScript& script, const Environment& environment)
      : script_(script),
        start_(spell_exit_codes(script.failure, environment) +
               spell_search_path(environment).text) {}

  // The script itself, which is enough if it raises.
  std::string as_it_is() const {
    return publishable(cat(start_, "if \"--eager\" in sys.argv:\n    torch.compile = ", kEager,
                           "\ntorch.set_num_threads(", script_.threads,
                           ")\ntorch.manual_seed(0)\n\n", script_.source));
  }

  // With `is_faithful`, it allows for closures and for modules that are used once compiled.
  std::string watched(const ScriptSubject& subject, bool is_faithful) const {
    const std::string run =
        cat(kStartOfRun, indent(call(subject, is_faithful), "            "),
            is_faithful ? kShell : "", "        return call\n    ",
            script_.call > 1 ? "earlier, torch.compile = [], " : "torch.compile = ", "watching\n",
            kEndOfRun);
    const Words words = words_in(run);
    return publishable(
        cat(start_, words.contains("inspect") ? "import inspect\n" : "",
            "\nSCRIPT = ", python_block_string(script_.source), "\n\n",
            words.contains("weighted_gradients") ? gradients() : "", run,
            "\ntorch.set_num_threads(", script_.threads, ")\nreal, eager = torch.compile, ", kEager,
            "\nexpected, actual = map(run, [eager, eager if \"--eager\" in sys.argv else ",
            compiler(), "])\n",
            script_.failure.kind == Kind::compile_error ? "" : spell_check(subject.comparison)));
  }

 private:
  std::string compiler() const {
    if (!script_.backend) return "real";
    const std::string_view inductors =
        *script_.backend == Backend::inductor ? "" : R"("mode": None, "options": None, )";
    return cat("lambda model=None, **options: real(model, **{**options, ", inductors,
               "\"backend\": ", python_string(script_.backend->name()), "})");
  }

  std::string gradients() const {
    const std::string_view grad =
        "return torch.autograd.grad(sum(y.sum() for y in weighed), leaves, "
        "materialize_grads=True)\n";
    if (script_.backward != Backward::outside_autocast ||
        !words_in(script_.source).contains("autocast"))
      return cat(kGradients, "    ", grad, '\n');
    return cat(kGradients,
               "    with torch.autocast(leaves[0].device.type, enabled=False):\n        ", grad,
               '\n');
  }

  std::string call(const ScriptSubject& subject, bool is_faithful) const {
    const std::string& seen = subject.comparison.subject;
    const std::string_view call = "compiled(*args, **kwargs)\n";
    std::string text = "torch.compile = compiler\n";
    if (script_.call > 1) {
      text += cat("if len(earlier) < ", script_.call - 1,
                  ":\n    earlier.append(compiled(*args, **kwargs))\n",
                  "    torch.compile = watching\n    return earlier[-1]\n");
    }
    if (seen.empty()) return cat(text, call, "raise Done(None)\n");
    if (subject.before.empty() && names_only_the_output(seen))
      return cat(text, "output = ", call, "raise Done(", seen, ")\n");
    const auto value = [&](const std::string& expression) {
      return cat("eval(", python_string(expression), ", {**globals(), ",
                 is_faithful ? "**inspect.getclosurevars(function).nonlocals, " : "", "**names})");
    };
    return cat(
        text, kNames, subject.is_of_earlier_call ? "names[\"earlier\"] = earlier[-1]\n" : "",
        subject.before.empty() ? "" : cat("names[\"before\"] = ", value(subject.before), '\n'),
        "names[\"output\"] = ", call, "raise Done(", value(seen), ")\n");
  }

  static bool names_only_the_output(const std::string& expression) {
    static const std::regex other(
        R"((^|[^\w.'])(?!(output|torch|repr|len|type|list|sorted|map)\b)[A-Za-z_])");
    return !std::regex_search(expression, other);
  }

  const FailingScript& script_;
  std::string start_;
};

}  // namespace

std::vector<std::string> short_script_repros(const FailingScript& script,
                                             const Environment& environment) {
  if (script.backend && (is_custom(*script.backend) || *script.backend == Backend::aoti)) return {};
  const ScriptWriter writer(script, environment);
  std::vector<std::string> all;
  if (script.failure.kind == Kind::compile_error && !script.backend)
    all.push_back(writer.as_it_is());
  const std::vector<ScriptSubject> subjects =
      script_subjects(script.failure, script.names, script.mismatch);
  for (const bool is_faithful : {false, true}) {
    for (const ScriptSubject& subject : subjects)
      all.push_back(writer.watched(subject, is_faithful));
  }
  return all;
}

}  // namespace viewfuzz
