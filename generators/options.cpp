#include "generators/options.h"

#include "ops/target_support.h"

namespace viewfuzz {

bool GeneratorOptions::allows(const OpInfo& op) const {
  return ops.allows(op_name(op)) && can_do(target, op.needs);
}

bool GeneratorOptions::allows(const Op& op) const {
  if (op.user) return true;
  return op.pass_through ? ops.allows(base_name(op.schema)) : allows(op_info(op));
}

bool GeneratorOptions::allows(DType dtype) const {
  return dtypes.allows(name_of(dtype)) && can_use(target, dtype);
}

std::string GeneratorOptions::name() const {
  std::string text(profile.name);
  for (const auto& [flag, names] :
       {std::pair{"ops", &ops.only}, std::pair{"skip-ops", &ops.without},
        std::pair{"dtypes", &dtypes.only}, std::pair{"skip-dtypes", &dtypes.without}}) {
    if (!names->empty()) text += cat(' ', flag, '=', join(*names, ","));
  }
  return text;
}

Environment GeneratorOptions::assumed_target(const std::string& device) {
  Environment target{.device = device};
  target.lacks = is_cuda(target) ? std::set<std::string>{"integer_matmul", "byte_unpack",
                                                         "misaligned_attention"}
                                 : std::set<std::string>{"triton", "flex_attention"};
  return target;
}

}  // namespace viewfuzz
