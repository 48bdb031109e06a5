# Defines the target LibTorch from the torch that is installed for VIEWFUZZ_PYTHON.
#
# Only the CPU library is linked. torch's own CMake package would also demand the CUDA Toolkit that
# a wheel was built with.
set(VIEWFUZZ_PYTHON "$ENV{VIEWFUZZ_PYTHON}" CACHE STRING "A Python with torch 2.10 or later")
if(SKBUILD)
  set(VIEWFUZZ_PYTHON ${Python_EXECUTABLE})  # pip's, which has the pinned torch
elseif(NOT VIEWFUZZ_PYTHON)
  find_program(python_on_path python3 REQUIRED NO_CACHE)
  set(VIEWFUZZ_PYTHON ${python_on_path})
endif()

execute_process(
  COMMAND ${VIEWFUZZ_PYTHON} -c
          "import sys, torch; print(torch.__version__, torch.__path__[0], sys.prefix, sys.executable, sep=';')"
  OUTPUT_VARIABLE torch_facts OUTPUT_STRIP_TRAILING_WHITESPACE
  ERROR_VARIABLE torch_error RESULT_VARIABLE torch_status)
if(NOT torch_status EQUAL 0)
  message(FATAL_ERROR "${VIEWFUZZ_PYTHON} cannot import torch. Run scripts/build, or set "
                      "VIEWFUZZ_PYTHON to a Python that has it.\n${torch_error}")
endif()
list(POP_FRONT torch_facts torch_version torch_dir torch_prefix VIEWFUZZ_BUILD_PYTHON)
if(torch_version VERSION_LESS 2.10)
  message(FATAL_ERROR "Building needs torch 2.10 or later, and ${VIEWFUZZ_PYTHON} has "
                      "${torch_version}. An older torch can still be tested, with --python.")
endif()
message(STATUS "LibTorch ${torch_version}: ${torch_dir}")

# Wheels keep headers and libraries in the package; conda keeps them in the environment.
set(torch_search PATHS ${torch_dir} ${torch_prefix} NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_path(torch_include ATen/ATen.h PATH_SUFFIXES include ${torch_search})
find_library(torch_cpu torch_cpu PATH_SUFFIXES lib ${torch_search})
find_library(torch_c10 c10 PATH_SUFFIXES lib ${torch_search})
file(REAL_PATH ${torch_cpu} torch_cpu)
file(REAL_PATH ${torch_c10} torch_c10)

add_library(LibTorch INTERFACE IMPORTED)
target_include_directories(LibTorch INTERFACE ${torch_include} ${torch_include}/torch/csrc/api/include)
target_link_libraries(LibTorch INTERFACE ${torch_cpu} ${torch_c10})
# LibTorch finds its own dependencies at run time, and they may be newer than the linker's.
target_link_options(LibTorch INTERFACE LINKER:--allow-shlib-undefined)
