#include "repro/script_subjects.h"

#include <regex>

#include "base/text.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kLongestName = 200;

// What follows the prefix, if the text has it.
std::optional<std::string> after_prefix(std::string_view prefix, const std::string& text) {
  return text.starts_with(prefix) ? std::optional(text.substr(prefix.size())) : std::nullopt;
}

class SubjectFinder {
 public:
  explicit SubjectFinder(const TensorNames& names) : names_(names) {}

  // A name may hold any text of the user's, and only a plain path may become code.
  bool has_only_plain_names() const { return is_plain_; }

  std::vector<ScriptSubject> of_tensors(const Failure& failure) {
    std::vector<ScriptSubject> all;
    for (Comparison& comparison :
         comparisons_for(failure, [&](TensorRef ref) { return tensor(ref); }))
      all.push_back({std::move(comparison)});
    return all;
  }

  std::vector<ScriptSubject> of_an_error() {
    std::vector<ScriptSubject> all(1);
    if (names_.gradients.empty()) return all;
    const std::string backward = gradients(names_.gradients);
    if (std::exchange(is_plain_, true)) all.push_back({{backward}});
    return all;
  }

  // The two texts are as the runtime's Results has them: a repr, or "a list of 2" and the like.
  std::vector<ScriptSubject> of_a_form(const Mismatch& mismatch) {
    const std::string& text = mismatch.eager.empty() ? mismatch.compiled : mismatch.eager;
    if (const auto part = after_prefix("the call before's output", mismatch.name)) {
      const std::string kept = expression("earlier" + *part);
      return {{{kept + ".equal(before)"}, kept + ".clone()", true}};
    }
    constexpr std::string_view kHolds = " holds";
    if (const auto holder = after_prefix("what ", mismatch.name);
        holder && holder->ends_with(kHolds))
      return of_contents(expression(holder->substr(0, holder->size() - kHolds.size())), text);
    const std::string value = mismatch.role == "gradient" ? gradients({mismatch.name}) + "[0]"
                                                          : expression(mismatch.name);
    for (const std::string& side : {mismatch.eager, mismatch.compiled}) {
      if (const auto other = after_prefix("the same object as ", side))
        return {{{cat(value, " is ", expression(*other))}}};
    }
    const auto is_repr = [](const std::string& side) { return !side.starts_with("a "); };
    if (is_repr(mismatch.eager) && is_repr(mismatch.compiled))
      return {{{cat("repr(", value, ')')}}};
    const ScriptSubject type{{cat("type(", value, ").__name__")}};
    if (mismatch.eager.empty() || mismatch.compiled.empty()) {
      if (mismatch.role != "effect") return {type};
      return {type, {{value + " is before"}, value}};
    }
    const auto class_in = [](const std::string& side) { return side.substr(0, side.find(' ', 2)); };
    if (class_in(mismatch.eager) != class_in(mismatch.compiled)) return {type};
    if (text.starts_with("a tensor on ")) return {{{value + ".device"}}};
    return of_contents(value, text);
  }

 private:
  static std::vector<ScriptSubject> of_contents(const std::string& value, const std::string& text) {
    if (text.find(" with ") == std::string::npos) return {{{cat("len(", value, ')')}}};
    const bool is_set = text.starts_with("a set ") || text.starts_with("a frozenset ");
    const ScriptSubject keys{{cat(is_set ? "sorted" : "list", "(map(repr, ", value, "))")}};
    // Dynamo leaves marks of its own on what it has seen.
    const ScriptSubject attributes{{cat("{name for name in dir(", value,
                                        ") if name[0] != '_' and hasattr(", value, ", name)}")}};
    if (text.find(" with .") != std::string::npos) return {attributes};
    return {keys, attributes};
  }

  std::string expression(const std::string& name) {
    if (const auto dual = after_prefix("the tangent of ", name))
      return cat("torch.autograd.forward_ad.unpack_dual(", expression(*dual), ").tangent");
    if (const auto view = after_prefix("the storage of ", name))
      return cat(expression(*view), ".new_empty(0).set_(", expression(*view),
                 ".untyped_storage())");
    static const std::regex path(R"([A-Za-z_]\w*(\.\w+|\[-?\d+\]|\['[\w .-]*'\])*)");
    // A submodule's name may be a number.
    static const std::regex numbered(R"(\.(\d+)(?=$|\.|\[))");
    if (name.size() > kLongestName || !std::regex_match(name, path)) {
      is_plain_ = false;
      return "";
    }
    return std::regex_replace(name, numbered, "._modules['$1']");
  }

  std::string gradients(const std::vector<std::string>& names) {
    std::vector<std::string> leaves;
    std::vector<std::string> outputs;
    leaves.reserve(names.size());
    outputs.reserve(names_.outputs.size());
    for (const std::string& name : names)
      leaves.push_back(expression(name.substr(0, name.rfind(".grad"))));
    for (const std::string& name : names_.outputs) outputs.push_back(expression(name));
    return cat("weighted_gradients([", join(leaves, ", "), "], [", join(outputs, ", "), "])");
  }

  std::string tensor(TensorRef ref) {
    const std::string& name = subject_name(names_, ref);
    return ref.role == TensorRef::Role::gradient ? gradients({name}) + "[0]" : expression(name);
  }

  const TensorNames& names_;
  bool is_plain_ = true;
};

}  // namespace

std::vector<ScriptSubject> script_subjects(const Failure& failure, const TensorNames& names,
                                           const std::optional<Mismatch>& mismatch) {
  SubjectFinder finder(names);
  const std::vector<ScriptSubject> all = failure.kind == Kind::compile_error ? finder.of_an_error()
                                         : mismatch ? finder.of_a_form(*mismatch)
                                                    : finder.of_tensors(failure);
  return finder.has_only_plain_names() ? all : std::vector<ScriptSubject>{};
}

}  // namespace viewfuzz
