// The torch under test, and how it compiles.
#pragma once

#include <string>

namespace viewfuzz {

struct Environment {
  // Asked for by the user. An empty device means CUDA if there is one.
  std::string python;
  std::string device;
  std::string backend = "inductor";  // or "aot_eager", or "MODULE:FUNCTION"

  // Found by the worker.
  std::string backend_path;  // where MODULE is imported from
  std::string python_version;
  std::string torch;
  std::string triton;
  std::string device_name;
  std::string vector_isa;  // of Inductor's C++, where that is what runs
  bool conda = false;
};

inline bool has_own_backend(const Environment& environment) {
  return environment.backend.find(':') != std::string::npos;
}

}  // namespace viewfuzz
