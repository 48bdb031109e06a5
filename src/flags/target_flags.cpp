// The flags that say which torch is tested, and how.
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <regex>

#include "base/error.h"
#include "base/files.h"
#include "flags/flags.h"

namespace viewfuzz {
namespace {

std::vector<std::string> built_in_backends() { return {"inductor", "aot_eager", "eager", "aoti"}; }

std::vector<std::string> built_in_subclasses() {
  return {"torchao-int4", "torchao-int8", "torchao-float8", "hqq-int4"};
}

void require_one_of(const std::vector<std::string>& built_in, std::string_view flag,
                    const std::string& name) {
  static const std::regex users_own(R"(\w+(\.\w+)*:\w+)");
  if (std::find(built_in.begin(), built_in.end(), name) != built_in.end() ||
      std::regex_match(one_line(name), users_own))
    return;
  throw UserError(cat("--", flag, " needs ", join(built_in, ", "), " or MODULE:FUNCTION, not \"",
                      one_line(name), "\"."));
}

// A database may be anybody's, and importing a module runs it.
void require_named(const Arguments& arguments, const Environment& found) {
  std::vector<std::string> flags;
  for (const auto& [flag, name] :
       {std::pair{"backend", found.backend.name()}, std::pair{"subclass", found.subclass}}) {
    if (name.find(':') != std::string::npos && !arguments.has(flag))
      flags.push_back(cat("--", flag, ' ', shell_word(one_line(name))));
  }
  if (flags.empty()) return;
  throw UserError(
      cat("the finding needs code that only its database names. If you trust that "
          "code, pass ",
          join(flags, " "), ", with its module in this folder or on PYTHONPATH."));
}

// `cmake --install` and the wheel put share/viewfuzz beside bin/.
bool is_installed() {
  std::error_code ignored;
  const std::filesystem::path binary = std::filesystem::read_symlink("/proc/self/exe", ignored);
  return std::filesystem::exists(binary.parent_path().parent_path() / "share/viewfuzz", ignored);
}

std::string active_python() {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string python = std::filesystem::path(folder) / "python3";
    if (access(python.c_str(), X_OK) != 0) continue;
    std::cerr << "Using the torch of the active python3, " << python
              << ". --python names another.\n";
    return python;
  }
  return "python3";
}

std::string default_python() {
  const char* chosen = std::getenv("VIEWFUZZ_PYTHON");
  if (chosen != nullptr && *chosen != 0) return chosen;
  std::error_code ignored;
  if (!is_installed() && std::filesystem::exists(VIEWFUZZ_BUILD_PYTHON, ignored))
    return VIEWFUZZ_BUILD_PYTHON;
  static const std::string active = active_python();
  return active;
}

}  // namespace

Flags target_flags() {
  return {
      {"python", "EXE",
       "the Python whose torch is tested (default: $VIEWFUZZ_PYTHON, or else the active python3; "
       "in a build folder, the one that viewfuzz was built with)"},
      {"device", "DEVICE", "cuda, cuda:N or cpu (default: cuda if there is one)", {"cuda", "cpu"}},
      {"backend", "NAME",
       "inductor (the default), aot_eager, eager, aoti, or your own as MODULE:FUNCTION",
       built_in_backends()},
      {"subclass", "NAME",
       cat("test quantized weights: ", join(built_in_subclasses(), ", "),
           ", or your own as MODULE:FUNCTION"),
       built_in_subclasses()},
      {"with", "MODULE[:NAME]",
       "test your own ops: those that MODULE.viewfuzz_examples, or NAME, has example calls of"},
      {"sanitize", "", "also run every program under compute-sanitizer, which is very slow"},
      {"timeout", "TIME", "how long one compile may take (default: 60s)"},
  };
}

Environment wanted_environment(const Arguments& arguments, const Environment& found) {
  static const std::regex device(R"(|cpu|cuda(:(0|[1-9]\d?))?)");
  require_named(arguments, found);
  Environment wanted{arguments.has("python") ? arguments.text("python", "") : default_python(),
                     arguments.text("device", found.device),
                     Backend::named(arguments.text("backend", found.backend.name()))};
  if (!std::regex_match(one_line(wanted.device), device)) {
    throw UserError(
        cat("--device needs cuda, cuda:N or cpu, not \"", one_line(wanted.device), "\"."));
  }
  require_one_of(built_in_backends(), "backend", wanted.backend.name());
  wanted.subclass = arguments.text("subclass", found.subclass);
  wanted.sanitize = arguments.has("sanitize") || found.sanitize;
  if (!wanted.subclass.empty()) require_one_of(built_in_subclasses(), "subclass", wanted.subclass);
  if (!wanted.subclass.empty() && wanted.backend == Backend::aoti)
    throw UserError("--subclass does not work with --backend aoti.");
  wanted.with = arguments.text("with", "");
  static const std::regex library(R"([A-Za-z_]\w*(\.[A-Za-z_]\w*)*(:\w+)?)");
  if (arguments.has("with") &&
      (!std::regex_match(one_line(wanted.with), library) || wanted.with.ends_with(".py"))) {
    throw UserError(cat("--with needs the name of a module, as `import` takes it, not \"",
                        one_line(wanted.with), "\"."));
  }
  if (!wanted.with.empty() && !wanted.subclass.empty())
    throw UserError("--with and --subclass each have programs of their own. Give only one.");
  return wanted;
}

Flags baseline_flags() {
  return {{"baseline", "PYTHON", "another torch to compare with: only what passes there counts"},
          {"baseline-rev", "REV",
           "the same, if the torch under test is a git checkout: this commit of it"},
          {"baseline-patch", "FILE",
           "the same, if the torch under test has this patch: itself without it"}};
}

std::optional<BaselineSource> baseline_source_of(const Arguments& arguments) {
  using Kind = BaselineSource::Kind;
  std::optional<BaselineSource> source;
  for (const auto& [flag, kind] :
       {std::pair{"baseline", Kind::python}, std::pair{"baseline-rev", Kind::revision},
        std::pair{"baseline-patch", Kind::patch}}) {
    if (!arguments.has(flag)) continue;
    if (source)
      throw UserError("give only one of --baseline, --baseline-rev and --baseline-patch.");
    source = {kind, arguments.text(flag, "")};
    if (source->name.empty()) throw UserError(cat("--", flag, " is empty."));
  }
  if (source && source->kind == Kind::python) require_python(source->name);
  if (source && source->kind == Kind::patch) source->patch = read_file(source->name);
  return source;
}

void require_python(const std::string& python) {
  if (std::error_code ignored;
      python.find('/') != std::string::npos && !std::filesystem::exists(python, ignored))
    throw UserError(cat("there is no Python `", python, "`."));
}

Seconds timeout_of(const Arguments& arguments) {
  return arguments.duration("timeout").value_or(Seconds(60));
}

}  // namespace viewfuzz
