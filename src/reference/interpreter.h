// The reference interpreter. LibTorch runs each op, which decides dtypes, shapes, aliasing and
// integer results. Beside it, shadow memory tracks what a correct compiler may produce.
#pragma once

#include <deque>
#include <optional>

#include "reference/expect.h"
#include "reference/rules.h"

namespace viewfuzz {

// What the reference knows of a value, apart from its elements.
struct ValueInfo {
  Layout layout;
  std::size_t storage = 0;  // equal for values that share one
  bool requires_grad = false;
  bool conj = false;
  bool neg = false;
};

struct Step {
  bool is_view = false;
  bool overflowed = false;  // a signed integer wrapped
  bool drifted = false;  // LibTorch left the envelope somewhere, so that element is now unchecked
  bool best_effort = false;  // as_strided saw memory that a compiler need not keep as eager does
};

// Runs one call of a program, an op at a time, in this process. A program from outside must have
// passed expect() first.
class Interpreter {
 public:
  explicit Interpreter(Strictness strictness = Strictness::strict, const Compile& compile = {});

  // A larger result makes an op invalid, before any time is spent on its envelope.
  void limit_results(std::int64_t elements) { most_elements_ = elements; }

  // Loads the buffers and inputs of `call` that it does not have yet.
  void load(const Call& call);

  // Lets each element of an input that owns its buffer be off by so many units in the last place.
  void blur_input(std::size_t index, Real ulps);

  // Throws InvalidProgram if the op fails or its behaviour is undefined. After that, only rewind()
  // may be called.
  Step run(const Op& op);

  // How many results the op has to pick from. It changes nothing.
  std::int64_t count_results(const Op& op);

  // rewind() takes back everything since the last checkpoint(), unless an input requires grad.
  void checkpoint();
  void rewind();

  ValueInfo describe(Ref ref) const;
  ExpectedTensor expected(Ref ref);
  ExpectedTensor expected_buffer(std::size_t index);

  // Whether eager would fail to differentiate a tensor that leaves a graph without being returned:
  // a mutated input, or one of the first `ops_before_break` results. Call it before gradients().
  bool leaves_a_broken_backward(std::size_t ops_before_break) const;

  // Runs the backward pass, once, and gives the gradient of each input that requires one.
  // Elements that LibTorch contradicts become unchecked, and set `drifted`.
  std::vector<ExpectedTensor> gradients(const std::vector<Ref>& outputs, Step& step);

  // The op with numbers in place of its symbolic sizes, and the call's for a passed constant.
  Op resolved(Op op) const;

  // The whole storage behind a value, as LibTorch computed it.
  Bytes concrete_storage(Ref ref) const;

 private:
  class DefinitionRunner;

  struct Storage {
    aten::Tensor owner;
    Memory memory;
    bool holds_bools = false;
    bool from_float_arithmetic = false;
    EnvelopeSource source = EnvelopeSource::rules;
    Accumulation accumulation;
    bool is_saved_for_backward = false;  // by eager's op, though its definition only read values
  };

  struct Value {
    aten::Tensor tensor;
    std::size_t storage = 0;
    std::vector<DType> viewed_as;  // the dtypes on the way from its storage to it
    bool detached = false;         // autograd would not see a write through it
    Layout root;                   // of the input or the fresh tensor that it is a view of
    bool root_has_offset = false;  // and is fresh, so a compiler need not keep that offset
    bool may_be_a_copy = false;
  };

  struct SavedStorage {
    std::size_t index = 0;
    Storage storage;
    Bytes bytes;
  };

  struct Checkpoint {
    std::size_t storages = 0;
    std::size_t buffers = 0;
    std::size_t inputs = 0;
    std::size_t results = 0;
    std::vector<SavedStorage> saved;
    std::vector<aten::Tensor> reshaped;  // tensors as they were before an in-place view op
  };

  const Value& value(Ref ref) const;
  Value evaluate(const Op& op, Step& step);
  Value call(const Op& op, Step& step);
  Value call_with_envelope(const Op& op, Step& step);
  void check_requirements(const Op& op);
  aten::Tensor picked_result(const Op& op) const;
  Value allocate(const aten::Tensor& tensor);
  void follow_rule(const Op& op, const Rule& rule, const Value& result, Memory& before_write,
                   const Probes& probes, Step& step);
  Probes probe(const Op& op);
  void refresh_layouts();
  void add_leaf(const Value& leaf);
  std::vector<aten::Tensor> leaf_tensors() const;
  Elements elements(const Value& value);
  ExpectedTensor expected(const Value& value);
  Value view(const Value& base, aten::Tensor tensor);
  void check_write(const Op& op) const;
  void save(std::size_t storage);
  void copy_whole_storage(const Value& written);

  Strictness strictness_;
  bool casts_round_;
  bool plans_memory_;
  std::int64_t most_elements_ = kMaxElements;
  bool passes_others_ = false;
  bool overwrote_saved_tensor_ = false;
  Shadow shadow_;
  Tape tape_;
  std::vector<Value> leaves_;
  std::deque<Storage> storages_;
  std::deque<Value> buffers_;
  std::deque<Value> inputs_;
  std::deque<Value> results_;
  std::deque<Value> locals_;
  std::vector<Input> loaded_;
  std::optional<Checkpoint> checkpoint_;
};

}  // namespace viewfuzz
