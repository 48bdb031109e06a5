#include "script/script_file.h"

#include "base/files.h"
#include "python/render.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kExportedScript = R"(import torch

exported = torch.export.load(PATH)
if not exported.example_inputs:
    raise ValueError("the file was saved without its example inputs")
args, kwargs = exported.example_inputs
torch.compile(exported.module())(*args, **kwargs)
)";

}  // namespace

bool is_script(const std::string& path) {
  return path.ends_with(".py") || path.ends_with(".ipynb") || path.ends_with(".pt2");
}

Script load_script(const std::string& path) {
  std::string source = read_file(path);
  if (path.ends_with(".pt2")) {
    source = kExportedScript;
    source.replace(source.find("PATH"), 4, python_string(std::filesystem::absolute(path).string()));
  }
  return {path, source, path.ends_with(".ipynb")};
}

}  // namespace viewfuzz
