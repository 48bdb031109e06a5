#include "script/script_repro.h"

#include "base/redact.h"
#include "python/render.h"
#include "repro/repro.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kHomeMark = "<home>";

// The text as it reads, inside a literal that it cannot end.
std::string block_string(const std::string& text) {
  std::string out = "\"\"\"\\\n";
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' || text.compare(i, 2, "\"\"") == 0) out += '\\';
    out += text[i];
  }
  return out + (text.ends_with('\n') ? "" : "\n") + "\"\"\"";
}

std::string spell_script(const std::string& source) {
  const std::string text = without_home(without_keys(source), kHomeMark);
  return cat("SCRIPT = ", block_string(text),
             text.find(kHomeMark) == std::string::npos
                 ? ""
                 : cat(".replace(\"", kHomeMark, "\", os.path.expanduser(\"~\"))"));
}

// The calls, by number, whose backward pass is not where it usually is.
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
  const auto run = [&](std::string_view compiler, std::string_view look) {
    return cat("call_in_script(SCRIPT, ", compiler, ", ", call.number, ", ",
               spell_backward(reduced.judged.calls), ", ", look, ')');
  };
  ReproSubject subjects{
      cat(spell_script(reduced.script.source),
          "\n\n\n# One of these stands in for torch.compile.\n"
          "def program(model, **options):\n    return model\n\n\n"
          "def compiled(_, real=torch.compile):\n    return ",
          overruled ? "lambda model, **options: real(model, **{**options, \"backend\": BACKEND})"
                    : "real",
          '\n'),
      cat("compiled call ", call.number, " of the script"), run("function", "its_tensors"),
      run("program", "its_tensors"), call.names};
  subjects.setup = cat("as_in_a_new_process(threads=", call.threads, ')');
  if (const auto places = call.places.find({failure.subject.role, failure.subject.index});
      places != call.places.end())
    subjects.places = places->second;
  if (const std::optional<Mismatch>& mismatch = call.mismatch; mismatch && call.by_chance) {
    subjects.check = cat("    return ",
                         run("function", cat("lambda *seen: its_chance_mismatch(*seen, ",
                                             call.is_narrow ? "True" : "False", ')')),
                         '\n');
  } else if (mismatch && mismatch->role != "earlier") {
    const std::string name = python_string(mismatch->name);
    subjects.check = cat("    form = ", run("function", "its_form"), "\n    return wrong_property(",
                         name, ", form.get((", python_string(mismatch->role), ", ", name,
                         "), \"\"), ", python_string(mismatch->eager), ")\n");
  } else if (mismatch) {
    subjects.check = cat("    return ", run("function", "its_damage_to_earlier_results"), '\n');
  }
  return render_repro(subjects, failure, environment, timeout);
}

}  // namespace viewfuzz
