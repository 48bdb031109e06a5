// Moves and scatters. The op is run again on tensors of element ids, and the ids in its result say
// where each element came from.
#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "reference/rules.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

struct Source {
  const Elements* elements = nullptr;
  std::size_t index = 0;
  Arg scalar = std::int64_t{0};
};

class ElementTrace {
 public:
  // Id 0 is the zero that ops like zeros_like make up.
  ElementTrace(const Application& app, Op op) {
    for (std::size_t i = 0; i < op.args.size(); ++i) {
      Arg& arg = op.args[i];
      if (aten::takes_index_at(op, i)) {
        tensors_.push_back(app.tensors(std::get<Ref>(arg)));
        arg = input_ref(tensors_.size() - 1);
      } else if (auto* ref = std::get_if<Ref>(&arg)) {
        *ref = add_ids(app.operands.at(*ref));
      } else if (auto* list = std::get_if<std::vector<Ref>>(&arg)) {
        for (Ref& item : *list) item = add_ids(app.operands.at(item));
      } else if (std::holds_alternative<DType>(arg)) {
        arg = DType::int64;
      } else if (aten::takes_value_at(op, i)) {
        groups_.push_back({next_id_, {nullptr, 0, arg}});
        arg = next_id_++;
      }
    }
    ids_ = aten::call(
               op, [&](Ref ref) -> auto& { return tensors_[ref.index]; })
               .at(op.pick);
    places_ = positions(ids_.layout);
  }

  const Shape& shape() const { return ids_.layout.shape; }

  Source source_of(std::size_t index) const {
    const auto id =
        static_cast<std::int64_t>(bits_at(ids_.storage.data(), places_.at(index), DType::int64));
    auto [first_id, source] = *std::find_if(groups_.rbegin(), groups_.rend(),
                                            [&](const auto& group) { return group.first <= id; });
    source.index = id - first_id;
    return source;
  }

 private:
  Ref add_ids(const Elements& elements) {
    std::vector<std::int64_t> ids(elements.size());
    std::iota(ids.begin(), ids.end(), next_id_);
    groups_.push_back({next_id_, {&elements}});
    next_id_ += std::ssize(ids);
    tensors_.push_back(aten::from_bytes(
        DType::int64, elements.shape(),
        {reinterpret_cast<const std::uint8_t*>(ids.data()), ids.size() * sizeof(std::int64_t)}));
    return input_ref(tensors_.size() - 1);
  }

  std::vector<std::pair<std::int64_t, Source>> groups_{1};  // by their first id
  std::int64_t next_id_ = 1;
  std::vector<aten::Tensor> tensors_;
  aten::Tensor ids_;
  std::vector<std::int64_t> places_;
};

ComplexInterval value_of(const Source& source, DType dtype) {
  if (source.elements == nullptr) return scalar_operand(source.scalar, dtype);
  return convert(source.elements->load(source.index), source.elements->dtype(), dtype);
}

void record(const Application& app, std::size_t index, std::span<const Source> sources,
            const Interval& slope) {
  for (std::size_t part = 0; app.tape != nullptr && part < parts_in(app.result.dtype()); ++part) {
    std::vector<Tape::Edge> edges;
    for (const Source& source : sources) {
      if (source.elements != nullptr)
        edges.push_back(source.elements->edge(source.index, part, slope));
    }
    app.result.record(*app.tape, index, part, std::move(edges));
  }
}

void copy(const Application& app, std::size_t index, const Source& source) {
  if (source.elements != nullptr) {
    app.result.assign(index, *source.elements, source.index);
  } else {
    app.result.store(index, value_of(source, app.result.dtype()));
  }
  record(app, index, {&source, 1}, iv::point(1));
}

bool are_equal(const Source& a, const Source& b, DType dtype) {
  const auto same = [](const Interval& x, const Interval& y) {
    return iv::is_point(iv::hull(x, y));
  };
  const ComplexInterval x = value_of(a, dtype);
  const ComplexInterval y = value_of(b, dtype);
  return a.elements == nullptr || (same(x.re, y.re) && same(x.im, y.im));
}

}  // namespace

RuleOutcome apply_move(const Application& app) {
  const ElementTrace trace(app, app.op);
  for (std::size_t i = 0; i < app.result.size(); ++i) copy(app, i, trace.source_of(i));
  return {.accumulation = app.accumulation};
}

RuleOutcome apply_scatter(const Application& app) {
  const Args& args = app.op.args;
  const Elements& base = app.operand(0);
  const ElementTrace targets(app, {std::string(app.rule.gather), {args.begin(), args.end() - 1}});
  const Elements* values =
      std::holds_alternative<Ref>(args.back()) ? &app.operand(args.size() - 1) : nullptr;
  if (values != nullptr && values->shape() != targets.shape()) {
    throw InvalidProgram(
        cat(app.op.schema, ": the source must have the shape of the places that it goes to"));
  }

  std::vector<std::vector<Source>> arrivals(base.size());
  for (std::size_t i = 0; i < static_cast<std::size_t>(numel(targets.shape())); ++i) {
    arrivals[targets.source_of(i).index].push_back({values, i, args.back()});
  }

  const DType dtype = app.result.dtype();
  RuleOutcome outcome;
  for (std::size_t i = 0; i < base.size(); ++i) {
    std::vector<Source>& sources = arrivals[i];
    if (sources.empty()) {
      copy(app, i, {&base, i});
    } else if (app.rule.accumulates) {
      sources.push_back({&base, i});
      std::vector<Interval> terms;
      for (const Source& source : sources) {
        const Interval term = value_of(source, dtype).re;
        terms.push_back(is_float(dtype) ? as_operand(term, dtype) : term);
      }
      store_sum(app, i, terms, outcome);
      record(app, i, sources, iv::point(1));
    } else {
      const auto is_first_again = [&](const Source& source) {
        return are_equal(source, sources.front(), dtype);
      };
      if (!std::all_of(sources.begin() + 1, sources.end(), is_first_again)) {
        throw UndefinedBehaviour(cat(app.op.schema, " sends different values to one place"));
      }
      copy(app, i, sources.front());
      if (sources.size() > 1) record(app, i, sources, iv::anything());
    }
  }
  return outcome;
}

}  // namespace viewfuzz
