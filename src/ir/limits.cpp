#include "ir/limits.h"

#include "base/error.h"
#include "ir/program.h"

namespace viewfuzz {

void check_size(const Program& program) {
  const auto require = [](std::int64_t count, std::int64_t most, std::string_view noun) {
    if (count > most)
      throw InvalidProgram(
          cat("the program has ", count_of(count, noun), ", and the limit is ", most));
  };
  require(std::ssize(program.ops), kMaxOps, "op");
  require(std::ssize(program.outputs), kMaxOps, "output");
  require(std::ssize(program.calls), kMaxCalls, "call");
  require(std::ssize(program.python), kMaxPhrases, "phrase");
  std::int64_t bytes = 0;
  for (const Call& call : program.calls) {
    require(std::ssize(call.inputs), kMaxInputs, "input");
    for (const Buffer& buffer : call.buffers) bytes += std::ssize(buffer.data);
  }
  check_input_bytes(bytes);
}

std::string needs_too_much_memory(std::int64_t limit) {
  return cat("the reference needs more than the limit of ", limit / kMebibyte,
             " MiB, at about 100 bytes for each element of each result. Use smaller tensors, or "
             "fewer ops or calls");
}

void check_input_bytes(std::int64_t bytes) {
  if (bytes > kMaxInputBytes) {
    throw InvalidProgram(cat("the program's buffers hold more than the limit of ",
                             kMaxInputBytes / kMebibyte, " MiB"));
  }
}

}  // namespace viewfuzz
