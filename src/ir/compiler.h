// The parts of torch.compile: its backends, the stages that they run, and the steps of a stage.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>

#include "base/enum_names.h"

namespace viewfuzz {

// What torch.compile is given as its backend.
class Backend {
 public:
  enum Kind : std::uint8_t {
    uncompiled,  // no torch.compile at all, which tests a tensor subclass by itself
    audited,     // none either, and the user's own ops are held to their schemas and fake kernels
    eager,
    aot_eager,
    aot_eager_decomp_partition,
    inductor,
    aoti,
    custom,  // the user's own
  };

  Backend(Kind kind = Kind::inductor) : kind_(kind) {}

  // Any name but those of torch's own backends gives a custom one.
  static Backend named(std::string_view name);

  Kind kind() const { return kind_; }

  // A custom backend's is "MODULE:FUNCTION", or what a script registered it as. It is empty if a
  // script passes a function.
  std::string name() const;

  auto operator<=>(const Backend&) const = default;

 private:
  Kind kind_;
  std::string custom_name_;
};

inline std::ostream& operator<<(std::ostream& out, const Backend& backend) {
  return out << backend.name();
}

inline bool is_inductor(const Backend& backend) {
  return backend == Backend::inductor || backend == Backend::aoti;
}

inline bool compiles(const Backend& backend) {
  return backend != Backend::uncompiled && backend != Backend::audited;
}

inline bool is_custom(const Backend& backend) { return backend.kind() == Backend::custom; }

// What can be to blame for a failure. Each of torch's backends runs the stages up to its own.
enum class Stage : std::uint8_t {
  dynamo,
  aot_autograd,
  decomposition,
  inductor,
  aoti,
  subclass,  // a tensor subclass, which fails without any compiler
  backend,   // a custom one
  user_op,   // one from --with, which tells the compiler something false
};

inline constexpr std::array<std::string_view, 8> kStageNames{
    "dynamo", "aot_autograd", "decomposition", "inductor",
    "aoti",   "subclass",     "backend",       "user_op"};

inline std::string_view name_of(Stage stage) {
  return kStageNames.at(static_cast<std::size_t>(stage));
}

inline bool is_inductor(Stage stage) { return stage == Stage::inductor || stage == Stage::aoti; }

// The last stage that the backend runs.
Stage stage_of(const Backend& backend);

// That whose last stage this is, if torch has one.
std::optional<Backend> builtin_backend_of(Stage stage);

// Something within a stage that can be left out, to see whether it is to blame.
struct CompilerStep {
  enum class Kind : std::uint8_t {
    pass,
    pattern,  // one rewrite of a pass that matches patterns
    lowering,
    decomposition,
    optimization,  // what a config switch turns off: "fusion", "buffer reuse"
    function,      // the one that raises, if nothing that can be left out is to blame
  };
  Kind kind = Kind::pass;
  std::string name;

  auto operator<=>(const CompilerStep&) const = default;
};

inline constexpr std::array<std::string_view, 6> kStepKindNames{
    "pass", "pattern", "lowering", "decomposition", "optimization", "function"};

inline std::string_view name_of(CompilerStep::Kind kind) {
  return kStepKindNames.at(static_cast<std::size_t>(kind));
}

// "pass remove_noop_ops", "lowering flip" or "fusion". Empty for no step.
std::string describe(const std::optional<CompilerStep>& step);

}  // namespace viewfuzz
