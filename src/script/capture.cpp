#include "script/capture.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "ir/switches.h"
#include "ops/op_table.h"
#include "ops/validate.h"
#include "script/spellings.h"

namespace viewfuzz {
namespace {

// The reference takes about a second for this many terms of products, and a few with gradients.
constexpr std::int64_t kMostProductTerms = std::int64_t{1} << 23;

// Settings that make up one of our switches become that switch, which the reference knows.
Compile compile_of(const Compile& seen) {
  Compile compile = seen;
  for (const Switch& entry : switches()) {
    const auto is_set = [&](const auto& setting) {
      const auto found = compile.settings.find(cat("inductor.", setting.first));
      return found != compile.settings.end() && found->second == setting.second;
    };
    if (!std::all_of(entry.settings.begin(), entry.settings.end(), is_set)) continue;
    compile.switches.emplace(entry.name);
    for (const auto& setting : entry.settings)
      compile.settings.erase(cat("inductor.", setting.first));
  }
  std::erase_if(compile.settings,
                [](const auto& setting) { return !is_setting(setting.first, setting.second); });
  return compile;
}

Op as_pass_through(const TracedOp& traced, std::size_t result) {
  if (traced.collides)
    throw UndefinedBehaviour(traced.schema + " sends several values to one place");
  const std::size_t positional = traced.args.size() - traced.keywords.size();
  // A factory needs its device, even where that is at its default.
  const auto device = std::find(traced.keywords.begin(), traced.keywords.end(), "device");
  const std::size_t count = std::max(
      traced.needed,
      device == traced.keywords.end() ? 0 : positional + (device - traced.keywords.begin()) + 1);
  return {.schema = traced.schema,
          .args = {traced.args.begin(), traced.args.begin() + count},
          .pick = static_cast<std::int64_t>(result),
          .pass_through = {{{traced.keywords.begin(),
                             traced.keywords.begin() + (count - std::min(count, positional))},
                            traced.several}}};
}

class Capturer {
 public:
  explicit Capturer(const ScriptCall& seen)
      : program_{{}, {}, {seen.call}, compile_of(seen.compile)} {
    for (std::size_t i = 0; i < seen.call.inputs.size(); ++i) {
      values_[input_ref(i)] = input_ref(i);
      layouts_[input_ref(i)] = seen.call.inputs[i].layout;
    }
    used_.insert(seen.trace.outputs.begin(), seen.trace.outputs.end());
    for (const TracedStep& step : seen.trace.steps) {
      for (const TracedOp& part : step.parts) note_uses_and_layouts(part);
      if (step.whole) note_uses_and_layouts(*step.whole);
      used_.insert(step.through.begin(), step.through.end());
    }
  }

  void add(const TracedStep& step) {
    breaks_ = breaks_ || step.graph_break;
    const auto in_table = [&](const TracedOp& op) {
      return op.results.empty() || !table_spelling(op, 0, layouts_).empty();
    };
    // A table op has a tighter envelope than a pass-through op. So a call is decomposed if it is
    // not in the table and all its parts are.
    if (step.whole &&
        (in_table(*step.whole) || !std::all_of(step.parts.begin(), step.parts.end(), in_table))) {
      add(*step.whole);
      return;
    }
    for (const TracedOp& part : step.parts) add(part);
    for (std::size_t i = 0; i < step.through.size(); ++i) {
      if (const auto found = values_.find(step.through[i]); found != values_.end())
        values_[step.whole->results.at(i).value().name] = found->second;
    }
  }

  Program finish(const std::vector<Ref>& outputs) {
    for (const Ref output : outputs) program_.outputs.push_back(value(output));
    check_structure(program_);
    return std::move(program_);
  }

 private:
  void note_uses_and_layouts(const TracedOp& op) {
    for (const Ref ref : operands({"", op.args})) used_.insert(ref);
    for (const auto& result : op.results) {
      if (result) layouts_.emplace(result->name, result->layout);
    }
  }

  Ref value(Ref name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) throw InvalidProgram("a tensor is made where no op is seen");
    return found->second;
  }

  void add(const TracedOp& traced) {
    for (std::size_t i = 0; i < traced.results.size(); ++i) {
      const std::optional<TracedOp::Result>& result = traced.results[i];
      if (traced.several && (!result || !used_.contains(result->name))) continue;
      std::vector<Op> ops = table_spelling(traced, i, layouts_);
      if (ops.empty()) ops = {as_pass_through(traced, i)};
      if (result && op_info(ops.back()).family == Family::product)
        count_terms(traced, result->layout);
      const std::size_t first = program_.ops.size();
      for (Op& op : ops) {
        for (Ref* use : uses(op))
          *use = use->source == Ref::Source::local ? op_ref(first + use->index) : value(*use);
        op.graph_break = std::exchange(breaks_, false);
        program_.ops.push_back(std::move(op));
      }
      // The result of a write is its destination, which has a name already.
      if (result) values_.emplace(result->name, op_ref(program_.ops.size() - 1));
      if (result) layouts_[result->name] = result->layout;
    }
  }

  void count_terms(const TracedOp& product, const Layout& result) {
    const Shape& left =
        layouts_.at(std::get<Ref>(product.args.at(base_name(product.schema) == "addmm" ? 1 : 0)))
            .shape;
    terms_ += numel(result.shape) * (left.empty() ? 1 : left.back());
    if (terms_ > kMostProductTerms) throw InvalidProgram("its matrix products are too large");
  }

  Program program_;
  std::map<Ref, Ref> values_;  // from the trace's numbering to the program's
  std::map<Ref, Layout> layouts_;
  std::set<Ref> used_;
  bool breaks_ = false;
  std::int64_t terms_ = 0;
};

}  // namespace

Program capture(const ScriptCall& seen) {
  if (!seen.trace.problem.empty()) throw InvalidProgram(seen.trace.problem);
  Capturer capturer(seen);
  for (const TracedStep& step : seen.trace.steps) capturer.add(step);
  return capturer.finish(seen.trace.outputs);
}

}  // namespace viewfuzz
