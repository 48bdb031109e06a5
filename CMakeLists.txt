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
  target_link_libraries(viewfuzz_${name} PRIVATE ${ARGN})
endfunction()

add_layer(src/ir nlohmann_json::nlohmann_json)
add_layer(src/reference viewfuzz_ir LibTorch)
set_source_files_properties(src/reference/aten.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_layer(generators viewfuzz_ir viewfuzz_reference)
add_layer(src/target viewfuzz_ir Threads::Threads ${CMAKE_DL_LIBS} nlohmann_json::nlohmann_json)
add_layer(oracles viewfuzz_ir viewfuzz_reference)
add_layer(src/triage viewfuzz_reference viewfuzz_target viewfuzz_oracles
          nlohmann_json::nlohmann_json)
add_layer(src/script viewfuzz_triage)
add_layer(src/store viewfuzz_ir SQLite::SQLite3 nlohmann_json::nlohmann_json)
add_layer(src/campaign viewfuzz_generators viewfuzz_triage viewfuzz_store LibFuzzer)
add_layer(reports viewfuzz_ir viewfuzz_store nlohmann_json::nlohmann_json)
add_layer(src/cli viewfuzz_campaign viewfuzz_script viewfuzz_reports Boost::program_options nlohmann_json::nlohmann_json)

file(GLOB worker_files CONFIGURE_DEPENDS src/target/worker/*.py)
embed_files(viewfuzz_target worker_sources ${worker_files})
set(shared_with_repros support.py memory.py routes.py subclasses.py script_hook.py
    script_reach.py script_state.py script_results.py script_chance.py)
list(TRANSFORM shared_with_repros PREPEND ${PROJECT_SOURCE_DIR}/src/target/worker/)
embed_files(viewfuzz_triage repro_sources ${PROJECT_SOURCE_DIR}/src/triage/repro_checks.py
            ${shared_with_repros})
file(GLOB page_files CONFIGURE_DEPENDS reports/page/*)
embed_files(viewfuzz_reports page_sources ${page_files})
embed_files(viewfuzz_triage corpus_files ${PROJECT_SOURCE_DIR}/corpus/known_bugs.json)
file(GLOB seed_files CONFIGURE_DEPENDS corpus/seeds/*.json)
embed_files(viewfuzz_campaign seed_files ${seed_files})
target_compile_definitions(viewfuzz_cli PUBLIC VIEWFUZZ_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/cli/target_flags.cpp PROPERTIES COMPILE_DEFINITIONS
                            VIEWFUZZ_BUILD_PYTHON="${VIEWFUZZ_BUILD_PYTHON}")

add_executable(viewfuzz src/cli/main.cpp)
target_link_libraries(viewfuzz PRIVATE viewfuzz_cli)
include(cmake/Install.cmake)

if(VIEWFUZZ_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
