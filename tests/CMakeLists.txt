find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_link_libraries(test_support PUBLIC viewfuzz_cli GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_options(test_support PRIVATE -O0)
set_source_files_properties(
  support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_ROOT=\"${PROJECT_SOURCE_DIR}\";BINARY=\"${PROJECT_BINARY_DIR}/viewfuzz\"")

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cpp)
file(GLOB live_sources CONFIGURE_DEPENDS live/*_test.cpp)
list(REMOVE_ITEM unit_sources ${live_sources})

foreach(suite unit live)
  add_executable(${suite}_tests EXCLUDE_FROM_ALL ${${suite}_sources})
  target_compile_options(${suite}_tests PRIVATE -O0)
  target_link_libraries(${suite}_tests PRIVATE test_support)
  add_dependencies(${suite}_tests viewfuzz)
endforeach()

# Live tests that start Python many times each.
string(JOIN ":" long_tests
       "*/copies_a_view" "*/keeps_reduced_dims" "*/transposes_storage" "*/doubles_a_gradient"
       "*/writes_before_an_input" "*/crashes" "*/hangs" "*/fused_multiply_add" "*/reordered_sums"
       "Switches.*" "Live.WhatNoCapture*" "Live.MinimizeFindsTheRealBug*"
       "Live.ASliceThatRepacks*" "LiveWorker.ATorchWithoutBytecode*"
       "SlippedTorch.Minimize*" "Live.AFaultInOneRunOfFive*" "Live.AnExampleThatCannot*"
       "Live.FiveFaults*" "Live.ReplayAndBisect*")

function(add_suite target label filter)
  gtest_discover_tests(${target} TEST_FILTER ${filter} NO_PRETTY_VALUES DISCOVERY_TIMEOUT 120
                       PROPERTIES LABELS ${label} TIMEOUT 900)
endfunction()

# Loading LibTorch takes longer than most unit tests do, so they share a few processes.
foreach(shard RANGE 3)
  add_test(NAME unit_shard_${shard} COMMAND unit_tests --gtest_brief=1)
  set_tests_properties(unit_shard_${shard} PROPERTIES LABELS unit TIMEOUT 900 COST 60
                       ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()
add_suite(live_tests live "-${long_tests}")
add_suite(live_tests long "${long_tests}")

# scripts/fuzz-parsers builds this with clang. It is listed here so that clang-tidy sees it.
add_library(parser_harnesses OBJECT EXCLUDE_FROM_ALL fuzz/parsers.cpp)
target_link_libraries(parser_harnesses PRIVATE nlohmann_json::nlohmann_json)
