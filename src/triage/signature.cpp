#include "triage/signature.h"

#include <algorithm>
#include <regex>

#include "ir/environment.h"
#include "ir/switches.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

void erase_all(Traits& traits, std::initializer_list<const char*> unwanted) {
  for (const char* trait : unwanted) traits.erase(trait);
}

Traits roles_in(const Program& program) {
  Traits roles;
  for (const Op& op : program.ops) {
    if (writes(op)) roles.insert("write");
    if (!is_plain(op)) roles.emplace(role_of(op));
  }
  return roles;
}

bool has_complex_input(const Program& program) {
  const std::vector<Input>& inputs = program.calls.front().inputs;
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const Input& input) { return is_complex(input.layout.dtype); });
}

bool writes_to_shared_inputs(const Program& program) {
  const Call& call = program.calls.front();
  return call.buffers.size() < call.inputs.size() && has_write(program);
}

}  // namespace

Traits irrelevant_switches(const Program& program, Stage stage) {
  if (stage == Stage::backend) return {};
  Traits names = program.compile.switches;
  std::erase_if(names, [&](const std::string& name) {
    return is_inductor(stage) && switch_named(name).disables.empty();
  });
  return names;
}

bool has_write(const Program& program) {
  return std::any_of(program.ops.begin(), program.ops.end(), writes);
}

bool is_wrong_data(const Failure& failure) {
  return failure.kind == Kind::value || failure.kind == Kind::mutation;
}

bool is_plain(const Op& op) {
  const bool adds_something =
      role_of(op) == "add" && !op.pass_through && op.args[1] != Arg{0} && op.args[1] != Arg{0.0};
  return role_of(op) == "view" || adds_something;
}

Traits features_of(const Program& program) {
  Traits features = compile_traits_of(program);
  features.merge(roles_in(program));
  for (const Op& op : program.ops) features.emplace(role_of(op));
  if (has_complex_input(program)) features.insert("complex");
  if (features.contains("copy_")) features.insert("copy");
  if (writes_to_shared_inputs(program)) features.insert("shared inputs");
  return features;
}

Traits traits_of(const Program& program, const Failure& failure) {
  Traits traits = compile_traits_of(program);
  // A guard or a cache that misses a change does so whatever the ops are, and so does a lost bit.
  for (const char* cause : {"changing inputs", "lazy input"}) {
    if (!traits.contains(cause) || !failure.error.type.empty()) continue;
    return traits.contains("disk cache") ? Traits{cause, "disk cache"} : Traits{cause};
  }
  traits.merge(roles_in(program));
  if (has_complex_input(program) && !traits.contains("bitcast")) traits.insert("complex");
  if (traits.contains("write")) erase_all(traits, {"copy_"});

  if (failure.kind == Kind::alias || failure.kind == Kind::layout) {
    // These are about how a result is materialized. Which view or write led there is chance.
    erase_all(traits, {"write", "expand", "diagonal", "unfold", "split"});
    const auto copies = [](const Op& op) { return base_name(op.schema) == "copy_"; };
    if (std::any_of(program.ops.begin(), program.ops.end(), copies)) traits.insert("copy");
    if (failure.kind == Kind::alias && !failure.shared) traits.erase("copy");
    // When views of one temporary come apart, it is also chance which op made the temporary.
    if (failure.kind == Kind::alias && !failure.shared &&
        failure.other.role == TensorRef::Role::output) {
      Traits telling = compile_traits_of(program);
      telling.insert({"bitcast", "complex", "dropout"});
      std::erase_if(traits, [&](const std::string& trait) { return !telling.contains(trait); });
    }
  } else if (writes_to_shared_inputs(program)) {
    // A write to inputs that share a storage takes a path of its own through the compiler.
    return {"shared inputs"};
  }
  return traits;
}

std::string what_of(const Failure& failure) {
  std::string what = symptom_of(failure);
  // One fault makes one function raise all sorts of errors, depending on the shapes at hand.
  if (failure.kind == Kind::compile_error) what = "raises in " + raising_frame(failure.error);
  if (failure.kind == Kind::dtype || failure.kind == Kind::shape) what = name_of(failure.kind);
  if (failure.kind == Kind::alias)
    what += failure.other.role == TensorRef::Role::input ? " with an input" : " of outputs";
  return what;
}

std::string signature_of(const Program& program, const Failure& failure, Stage stage) {
  const std::string what = what_of(failure);
  if (failure.best_effort) return cat(what, " | ", stage, " | as_strided, best effort");
  Traits traits = traits_of(program, failure);
  // In a user's backend, no op is above suspicion.
  for (const Op& op : stage == Stage::backend ? program.ops : std::vector<Op>{})
    traits.emplace(role_of(op));
  return cat(what, " | ", stage, " | ", join(traits, ", "));
}

std::optional<Pattern> pattern_of(const std::string& signature) {
  static const std::regex parts(R"((.*) \| (\w+) \| ([^|]*))");
  std::smatch match;
  if (signature.starts_with(name_of(Kind::compile_error)) ||
      !std::regex_match(signature, match, parts))
    return std::nullopt;
  const std::optional<Stage> stage = enum_named<Stage>(kStageNames, match.str(2));
  if (!stage) return std::nullopt;
  Pattern pattern{match[1], *stage};
  for (const std::string& trait :
       split_lines(std::regex_replace(match.str(3), std::regex(", "), "\n"))) {
    if (trait != "best effort") pattern.traits.insert(trait);
  }
  return pattern;
}

bool could_be(const Pattern& pattern, const std::string& symptom, const Traits& features) {
  constexpr std::string_view raises = "raises in ";
  const std::string& what = pattern.what;
  const bool same_symptom = what.starts_with(raises)
                                ? symptom.starts_with(name_of(Kind::compile_error)) &&
                                      symptom.ends_with(" | " + what.substr(raises.size()))
                            : what == "dtype" || what == "shape" ? symptom == "result high"
                                                                 : what.starts_with(symptom);
  return same_symptom && std::includes(features.begin(), features.end(), pattern.traits.begin(),
                                       pattern.traits.end());
}

}  // namespace viewfuzz
