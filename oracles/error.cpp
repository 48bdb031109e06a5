// compile_error, crash and timeout: the compiled side did not return, and eager did.
#include <algorithm>
#include <array>
#include <cmath>
#include <regex>
#include <span>

#include "ir/environment.h"
#include "ir/switches.h"
#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kLongestOpFault = 400;

// The words with which torch declines a program on purpose.
constexpr std::array<std::string_view, 11> kRefusals{
    "aot_autograd() does not yet handle",
    "aot_autograd does not currently support",
    "user-specified streams are not yet supported",
    "encountered a tensor being mutated that has internal overlap",
    "encountered a mutation on a view chain",
    "Encountered aliased inputs that are mutated",
    "Conversions between float8_e5m2 and float8_e4m3fn is not supported",
    "Mutations on non-contiguous inputs are currently not allowed on tensor subclasses",
    "does not support RNG ops in recompute regions",
    "was compiled with non-empty donated buffers",
    // Of quantize_per_tensor, which is documented for float32 and bfloat16.
    "Expecting input to have dtype torch.float32, but got dtype: torch.float16",
};

// The words with which the machine, not the compiler, fails.
constexpr std::array<std::string_view, 8> kShortages{
    "out of memory",
    "_ALLOC_FAILED",  // cuBLAS, cuDNN, cuFFT and cuSOLVER
    "Cannot allocate memory", "can't allocate memory", "No space left on device",
    "Disk quota exceeded",    "Too many open files",   "Killed signal terminated program",
};

// The words with which CUDA says that the GPU or its driver is gone.
constexpr std::array<std::string_view, 7> kLosses{
    "uncorrectable ECC error",    "uncorrectable NVLink error", "no CUDA-capable device",
    "No CUDA GPUs are available", "busy or unavailable",        "driver shutting down",
    "CUDA error: unknown error",
};

// One allocation may be this many times all of a program's tensors, for wider dtypes and padding,
// and this much more, for workspaces and the autotuner's buffers.
constexpr double kMostGrowth = 64;
constexpr double kMostWorkspace = 0x1p30;

// Where the tensors are unknown: no GPU holds one this large.
constexpr double kLargestTensor = 0x1p40;

bool mentions_any(const Raised& error, std::span<const std::string_view> phrases) {
  return std::any_of(phrases.begin(), phrases.end(), [&](std::string_view phrase) {
    return error.message.find(phrase) != std::string::npos;
  });
}

// As the CPU's and CUDA's allocators, and numpy, word it. 0 if the message has no size.
double bytes_asked_for(const Raised& error) {
  static const std::regex size(
      R"(to allocate (?:more than )?(\d{1,30}(?:\.\d{0,9})?) ?(bytes|[KMGTPE])(?:i?B)?)");
  constexpr std::string_view units = "bKMGTPE";
  std::smatch found;
  if (!std::regex_search(error.message, found, size)) return 0;
  return std::stod(found[1]) * std::pow(1024, units.find(found.str(2).front()));
}

// Without ATen's kernel to choose, some dtypes and sizes have no kernel at all. The same type of
// error also says that every template failed to compile or to run, and that is a bug.
bool has_no_template(const Raised& error, const Compile& compile) {
  constexpr std::array<std::string_view, 2> none_exist{"No choices exist for backend",
                                                       "No choices to select, please"};
  if (error.type != "NoValidChoicesError" || !mentions_any(error, none_exist)) return false;
  const bool convolves = error.message.find("max_autotune_conv_backends") != std::string::npos;
  const auto backends = compile.settings.find(
      cat("inductor.max_autotune_", convolves ? "conv" : "gemm", "_backends"));
  return (!convolves && compile.switches.contains(std::string(kMaxAutotune))) ||
         (backends != compile.settings.end() &&
          !std::regex_search(backends->second, std::regex("ATEN", std::regex::icase)));
}

}  // namespace

bool is_absurd_allocation(const Raised& error, const Workload& workload) {
  const double most =
      workload.tensor_bytes
          ? kMostGrowth * static_cast<double>(*workload.tensor_bytes) + kMostWorkspace
          : kLargestTensor;
  return bytes_asked_for(error) > most;
}

bool is_shortage(const Raised& error) {
  return error.type == "MemoryError" || mentions_any(error, kShortages);
}

bool is_lost_gpu(const Raised& error) { return mentions_any(error, kLosses); }

bool is_refusal(const Raised& error, const Compile& compile) {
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
  return graph_break || has_no_template(error, compile) || mentions_any(error, kRefusals);
}

bool is_unsupported(const Raised& error, const Backend& backend) {
  constexpr std::array<std::string_view, 3> words{"upport", "not implemented", "unimplemented"};
  // With no compiler involved, an assertion is the subclass stating what it needs.
  const bool asserts = backend == Backend::uncompiled && error.type == "AssertionError";
  return asserts || error.type == "NotImplementedError" || mentions_any(error, words);
}

std::string headline(const Raised& error) {
  // Dynamo appends the user's line to any message, even to an empty one.
  std::vector<std::string> lines =
      split_lines(error.message.substr(0, error.message.find("\nfrom user code:")));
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

bool is_op_fault(const Raised& error) { return error.type == "OpFault"; }

std::string op_fault_of(const Raised& error) {
  return one_line(error.message.substr(0, error.message.find(". ")));
}

Failure error_oracle(const SideResult& compiled, const Backend& backend) {
  Failure failure{.kind = Kind::compile_error,
                  .severity = Severity::medium,
                  .call = compiled.calls.size(),
                  .error = compiled.error};
  const std::string message = headline(compiled.error);
  const std::string what = compiled.error.type + (message.empty() ? "" : ": " + message);
  failure.detail = contrast(backend, "runs", "raises " + what);
  if (is_op_fault(compiled.error)) {
    failure.severity = Severity::high;
    failure.detail = one_line(compiled.error.message, kLongestOpFault);
  } else if (compiled.status == RunStatus::died) {
    failure.kind = Kind::crash;
    failure.severity = Severity::high;
    failure.detail = contrast(backend, "runs", "dies with " + what);
  } else if (compiled.status == RunStatus::hung) {
    failure.kind = Kind::timeout;
    failure.detail = contrast(backend, "runs", "does not finish in time");
  }
  return failure;
}

}  // namespace viewfuzz
