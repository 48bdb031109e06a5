#include "ir/compiler.h"

#include "base/text.h"

namespace viewfuzz {
namespace {

constexpr std::array<std::string_view, 7> kBackendNames{
    "uncompiled", "audited", "eager", "aot_eager", "aot_eager_decomp_partition",
    "inductor",   "aoti"};

}  // namespace

Backend Backend::named(std::string_view name) {
  Backend backend = enum_named<Kind>(kBackendNames, name).value_or(Kind::custom);
  if (is_custom(backend)) backend.custom_name_ = name;
  return backend;
}

std::string Backend::name() const {
  return is_custom(*this) ? custom_name_
                          : std::string(kBackendNames.at(static_cast<std::size_t>(kind_)));
}

Stage stage_of(const Backend& backend) {
  switch (backend.kind()) {
    case Backend::uncompiled:
      return Stage::subclass;
    case Backend::audited:
      return Stage::user_op;
    case Backend::eager:
      return Stage::dynamo;
    case Backend::aot_eager:
      return Stage::aot_autograd;
    case Backend::aot_eager_decomp_partition:
      return Stage::decomposition;
    case Backend::inductor:
      return Stage::inductor;
    case Backend::aoti:
      return Stage::aoti;
    case Backend::custom:
      break;
  }
  return Stage::backend;
}

std::string describe(const std::optional<CompilerStep>& step) {
  if (!step) return "";
  return step->kind == CompilerStep::Kind::optimization ? step->name
                                                        : cat(step->kind, ' ', step->name);
}

std::optional<Backend> builtin_backend_of(Stage stage) {
  for (const Backend backend :
       {Backend::eager, Backend::aot_eager, Backend::aot_eager_decomp_partition, Backend::inductor,
        Backend::aoti}) {
    if (stage_of(backend) == stage) return backend;
  }
  return std::nullopt;
}

}  // namespace viewfuzz
