// compile_error, crash and timeout: the compiled side did not return, and eager did.
#include <algorithm>
#include <array>
#include <span>

#include "ir/environment.h"
#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

// The words with which torch declines a program on purpose.
constexpr std::array<std::string_view, 8> kRefusals{
    "aot_autograd() does not yet handle",
    "aot_autograd does not currently support",
    "user-specified streams are not yet supported",
    "encountered a tensor being mutated that has internal overlap",
    "encountered a mutation on a view chain",
    "Encountered aliased inputs that are mutated",
    "Conversions between float8_e5m2 and float8_e4m3fn is not supported",
    "Mutations on non-contiguous inputs are currently not allowed on tensor subclasses",
};

// The words with which the machine, not the compiler, fails.
constexpr std::array<std::string_view, 7> kShortages{
    "out of memory",
    "Cannot allocate memory",
    "can't allocate memory",
    "No space left on device",
    "Disk quota exceeded",
    "Too many open files",
    "Killed signal terminated program",
};

// The words with which CUDA says that the GPU or its driver is gone.
constexpr std::array<std::string_view, 7> kLosses{
    "uncorrectable ECC error",    "uncorrectable NVLink error", "no CUDA-capable device",
    "No CUDA GPUs are available", "busy or unavailable",        "driver shutting down",
    "CUDA error: unknown error",
};

bool mentions_any(const Raised& error, std::span<const std::string_view> phrases) {
  return std::any_of(phrases.begin(), phrases.end(), [&](std::string_view phrase) {
    return error.message.find(phrase) != std::string::npos;
  });
}

}  // namespace

bool is_shortage(const Raised& error) {
  return error.type == "MemoryError" || mentions_any(error, kShortages);
}

bool is_lost_gpu(const Raised& error) { return mentions_any(error, kLosses); }

bool is_refusal(const Raised& error) {
  // Without fullgraph=True, Dynamo would break the graph at either of these.
  const bool graph_break =
      error.outer_type == "Unsupported" ||
      (error.outer_type == "UserError" &&
       (error.type == "GuardOnDataDependentSymNode" || error.type == "UserError"));
  // A script can ask for what Dynamo declines to give.
  constexpr std::array<std::string_view, 4> declined{"ConstraintViolationError",
                                                     "FailOnRecompileLimitHit", "RecompileError",
                                                     "UncapturedHigherOrderOpError"};
  if (std::find(declined.begin(), declined.end(), error.outer_type) != declined.end()) return true;
  // Our max-autotune allows only templates, and some dtypes and sizes have none.
  const bool no_template = error.type == "NoValidChoicesError";
  return graph_break || no_template || mentions_any(error, kRefusals);
}

bool is_unsupported(const Raised& error, const std::string& backend) {
  constexpr std::array<std::string_view, 3> words{"upport", "not implemented", "unimplemented"};
  // With no compiler involved, an assertion is the subclass stating what it needs.
  const bool asserts = backend == kUncompiled && error.type == "AssertionError";
  return asserts || error.type == "NotImplementedError" || mentions_any(error, words);
}

std::string headline(const Raised& error) {
  std::vector<std::string> lines = split_lines(error.message);
  std::erase_if(lines, [](const std::string& line) {
    return line.find_first_not_of(" ^") == std::string::npos;
  });
  if (lines.empty()) return "";
  // The C++ compiler's complaint follows its command line, and Triton's follows the source.
  if (error.type == "CppCompileError") {
    constexpr std::string_view marker = "error: ";
    for (const std::string& line : lines) {
      if (const std::size_t at = line.find(marker); at != std::string::npos)
        return one_line(line.substr(at + marker.size()));
    }
  }
  // Dynamo describes the call before it quotes what a fake tensor raised.
  constexpr std::string_view quote = "): got ";
  if (const std::size_t at = lines.front().rfind(quote); at != std::string::npos) {
    return one_line(lines.front().substr(at + quote.size()));
  }
  return one_line(error.type == "CompilationError" ? lines.back() : lines.front());
}

Failure fate_oracle(const Side& compiled, const std::string& backend) {
  Failure failure{.kind = Kind::compile_error,
                  .severity = Severity::medium,
                  .call = compiled.calls.size(),
                  .error = compiled.error};
  const std::string message = headline(compiled.error);
  const std::string what = compiled.error.type + (message.empty() ? "" : ": " + message);
  failure.detail = contrast(backend, "runs", "raises " + what);
  if (compiled.fate == Fate::died) {
    failure.kind = Kind::crash;
    failure.severity = Severity::high;
    failure.detail = contrast(backend, "runs", "dies with " + what);
  } else if (compiled.fate == Fate::hung) {
    failure.kind = Kind::timeout;
    failure.detail = contrast(backend, "runs", "does not finish in time");
  }
  return failure;
}

}  // namespace viewfuzz
