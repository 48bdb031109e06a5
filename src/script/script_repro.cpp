#include "script/script_repro.h"

#include "base/redact.h"
#include "python/render.h"
#include "repro/repro.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kHomeMark = "<home>";

Snippet spell_script(const std::string& source) {
  const std::string text = without_home(without_keys(source), kHomeMark);
  return snippet("SCRIPT = ", python_block_string(text),
                 text.find(kHomeMark) == std::string::npos
                     ? Snippet{}
                     : snippet(".replace(\"", kHomeMark, "\", ", standard_module("os"),
                               ".path.expanduser(\"~\"))"));
}

// A dict of the calls, by number, whose backward pass runs inside autocast or not at all.
std::string spell_backward(const std::vector<JudgedCall>& calls) {
  std::vector<std::string> entries;
  for (const JudgedCall& call : calls) {
    if (call.backward != Backward::outside_autocast)
      entries.push_back(cat(
          call.number, call.backward == Backward::nowhere ? R"(: "nowhere")" : R"(: "inside")"));
  }
  return cat('{', join(entries, ", "), '}');
}

}  // namespace

std::string render_script_repro(const ReducedScript& reduced, const Failure& failure,
                                const Environment& environment, bool overruled, double timeout) {
  const JudgedCall& call = reduced.judged.calls.at(failure.call);
  const auto run = [&](std::string_view compiler, const Snippet& check) {
    return snippet(runtime_part("call_in_script"), "(SCRIPT, ", compiler, ", ", call.number, ", ",
                   spell_backward(reduced.judged.calls), ", ", check, ')');
  };
  ReproSubject subject{
      .module = snippet(
          spell_script(reduced.script.source),
          "\n\n\n# One of these stands in for torch.compile.\n"
          "def program(model, **options):\n    return model\n\n\n"
          "def compiled(_, real=torch.compile):\n    return ",
          overruled ? "lambda model, **options: real(model, **{**options, \"backend\": BACKEND})"
                    : "real",
          '\n'),
      .title = cat("compiled call ", call.number, " of the script"),
      .run = run("function", runtime_part("tensors_after_call")),
      .run_eager = run("program", runtime_part("tensors_after_call")),
      .names = call.names,
      .setup = snippet(runtime_part("as_in_a_new_process"), "(threads=", call.threads, ')')};
  if (const std::optional<Mismatch>& mismatch = call.mismatch; mismatch && call.has_own_rng) {
    const Snippet check = snippet("lambda *seen: ", runtime_part("wrong_distribution"), "(*seen, ",
                                  call.is_narrow ? "True" : "False", ')');
    subject.check = snippet("    return ", run("function", check), '\n');
  } else if (mismatch && mismatch->role != "earlier") {
    const std::string name = python_string(mismatch->name);
    subject.check = snippet("    form = ", run("function", runtime_part("form_after_call")),
                            "\n    return ", runtime_part("wrong_property"), '(', name,
                            ", form.get((", python_string(mismatch->role), ", ", name, "), \"\"), ",
                            python_string(mismatch->eager), ")\n");
  } else if (mismatch) {
    subject.check =
        snippet("    return ", run("function", runtime_part("overwritten_results")), '\n');
  }
  return render_repro(subject, failure, environment, timeout);
}

}  // namespace viewfuzz
