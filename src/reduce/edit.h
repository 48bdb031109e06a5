// Edits that several reducer passes share. A result need not be valid: the reducer checks that.
#pragma once

#include "ir/compile_traits.h"
#include "ir/program.h"
#include "ops/parameters.h"
#include "oracles/failure.h"
#include "reference/interpreter.h"

namespace viewfuzz {

// The reference after the first `ops` ops of a valid program.
Interpreter state_after(const Program& program, const Call& call, std::size_t ops);

// The parameter that an argument is passed to. A pass-through op declares none, so for such an op
// this tells only dims and operands from other arguments, by LibTorch's schema.
Parameter parameter_at(const Op& op, std::size_t position);

// Whether the candidate has an op, by schema, that the program has not.
bool brings_in_an_op(const Program& candidate, const Program& program);

// The plainest write, view or computation on `x`, whichever of those the op is.
Op plain_op_like(const Op& op, Ref x);

Program without_write(Program program, std::size_t index);

// Every use of `from` becomes a use of `to`, and what is then unused goes.
Program with_uses_replaced(Program program, Ref from, Ref to);

// Only the ops that can affect `outputs` or, in the first call, the buffers in `buffers`.
Program slice_for(Program program, const std::vector<Ref>& outputs,
                  const std::vector<std::size_t>& buffers);

// Ends the program at one op, and keeps only what leads there.
Program slice_up_to(Program program, std::size_t last);

// Only the ops that can affect the tensors that a failure names, and no calls after the failing
// one.
Program focus_on(Program program, const Failure& failure);

// The elements that `layout` sees in `storage`, as a dense buffer.
Buffer gathered(const Bytes& storage, const Layout& layout);

// Gives an input a dense buffer of its own, with the same elements.
void make_dense(Call& call, std::size_t input);

// Converts all inputs of one dtype to another.
Program retyped(Program program, DType from, DType to);

// 1, 2, 3 and so on, starting again before the dtype stops being exact.
Buffer counting_buffer(DType dtype, std::int64_t elements, std::int64_t first);

}  // namespace viewfuzz
