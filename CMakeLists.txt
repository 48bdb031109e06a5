cmake_minimum_required(VERSION 3.22)
project(viewfuzz VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Most of a file's compile time goes to the standard headers, so files are compiled in batches. Names
# in unnamed namespaces must therefore be unique within a folder.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile files in batches")
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if(cores GREATER 4)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
else()
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # a whole folder
endif()
option(VIEWFUZZ_TESTS "Build the tests" ON)

include(cmake/LibTorch.cmake)
include(cmake/Embed.cmake)
include(cmake/Libraries.cmake)
find_package(Threads REQUIRED)

# The interval arithmetic relies on each operation being rounded on its own.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)

# One library for each folder, named after it. tests/layers_test.cpp holds includes to these layers.
function(add_layer folder)
  get_filename_component(name ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(viewfuzz_${name} STATIC ${sources})
  target_link_libraries(viewfuzz_${name} PRIVATE ${ARGN} nlohmann_json::nlohmann_json)
endfunction()

add_layer(src/base Threads::Threads)
add_layer(src/numeric viewfuzz_base)
add_layer(src/ir viewfuzz_numeric)
add_layer(src/ops viewfuzz_ir)
add_layer(src/python viewfuzz_ops)
add_layer(src/isolation viewfuzz_ir)
add_layer(src/reference viewfuzz_ops viewfuzz_isolation LibTorch)
set_source_files_properties(src/reference/aten.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_layer(src/target viewfuzz_python ${CMAKE_DL_LIBS})
add_layer(generators viewfuzz_reference)
add_layer(oracles viewfuzz_python viewfuzz_reference)
add_layer(src/repro viewfuzz_oracles viewfuzz_target)
add_layer(src/judge viewfuzz_repro)
add_layer(src/reduce viewfuzz_reference)
add_layer(src/finding viewfuzz_ir)
add_layer(src/triage viewfuzz_judge viewfuzz_reduce viewfuzz_finding)
add_layer(src/script viewfuzz_triage)
add_layer(src/store viewfuzz_finding viewfuzz_ops SQLite::SQLite3)
add_layer(src/campaign viewfuzz_generators viewfuzz_triage viewfuzz_store LibFuzzer)
add_layer(reports viewfuzz_python viewfuzz_store)
add_layer(src/flags viewfuzz_generators viewfuzz_triage Boost::program_options)
add_layer(src/cli viewfuzz_campaign viewfuzz_script viewfuzz_reports viewfuzz_flags)

# These spend their time waiting for workers, and compile twice as fast with little optimization.
foreach(name repro judge finding triage campaign reports flags cli)
  target_compile_options(viewfuzz_${name} PRIVATE -Og)
endforeach()

embed_files(viewfuzz_ir form_files src/ir/forms *.txt)
embed_files(viewfuzz_target runtime_sources src/runtime *.py)
embed_parts(viewfuzz_repro src/runtime repro/checks.py repro/script_checks.py audit.py compiling.py
            memory.py python_state.py scripts/hook.py subclasses.py support.py)
embed_files(viewfuzz_reports page_sources reports/page *)
embed_files(viewfuzz_triage bug_files corpus/bugs *.json)
embed_files(viewfuzz_generators sample_files corpus samples.jsonl)
embed_files(viewfuzz_campaign index_files corpus index.jsonl)
embed_files(viewfuzz_campaign seed_files corpus/seeds *.json)
target_compile_definitions(viewfuzz_cli PUBLIC VIEWFUZZ_VERSION="${PROJECT_VERSION}")
target_compile_definitions(viewfuzz_flags PRIVATE VIEWFUZZ_BUILD_PYTHON="${VIEWFUZZ_BUILD_PYTHON}")

add_executable(viewfuzz src/cli/main.cpp)
target_link_libraries(viewfuzz PRIVATE viewfuzz_cli)
include(cmake/Install.cmake)

if(VIEWFUZZ_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
