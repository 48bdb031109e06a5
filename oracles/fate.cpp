// compile_error, crash and timeout: the compiled side did not return, and eager did.
#include <algorithm>
#include <array>

#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

// The words with which torch declines a program on purpose.
constexpr std::array<std::string_view, 3> kRefusals{
    "does not yet handle input mutations on views with different dtypes",
    "encountered a tensor being mutated that has internal overlap",
    "encountered a mutation on a view chain",
};

}  // namespace

bool is_refusal(const Raised& error) {
  const bool graph_break = error.outer_type == "Unsupported";
  return graph_break ||
         std::any_of(kRefusals.begin(), kRefusals.end(), [&](std::string_view words) {
           return error.message.find(words) != std::string::npos;
         });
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
  return one_line(error.type == "CompilationError" ? lines.back() : lines.front());
}

Failure fate_oracle(const Side& compiled) {
  Failure failure{.kind = Kind::compile_error,
                  .severity = Severity::medium,
                  .call = compiled.calls.size(),
                  .error = compiled.error};
  const std::string message = headline(compiled.error);
  const std::string what = compiled.error.type + (message.empty() ? "" : ": " + message);
  failure.detail = "eager runs, compiled raises " + what;
  if (compiled.fate == Fate::died) {
    failure.kind = Kind::crash;
    failure.severity = Severity::high;
    failure.detail = "eager runs, compiled dies with " + what;
  } else if (compiled.fate == Fate::hung) {
    failure.kind = Kind::timeout;
    failure.detail = "eager runs, compiled does not finish in time";
  }
  return failure;
}

}  // namespace viewfuzz
