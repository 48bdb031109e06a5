# Boost.Program_options, SQLite, nlohmann/json and libFuzzer. They are found by their files alone, so
# a folder with just include/ and lib/ in CMAKE_PREFIX_PATH will do on a machine without the packages.
# Static libraries come first, so that a wheel needs none of them where it is installed.
find_library(SQLite3_LIBRARY NAMES libsqlite3.a sqlite3)
find_package(SQLite3 3.35 QUIET)
find_path(BOOST_INCLUDE boost/program_options.hpp)
find_library(BOOST_PROGRAM_OPTIONS NAMES libboost_program_options.a boost_program_options)
find_path(JSON_INCLUDE nlohmann/json.hpp)

# It comes with clang's runtime, and links with any compiler.
file(GLOB clang_runtimes /usr/lib/llvm-*/lib/clang/*/lib/* /usr/lib*/clang/*/lib/*)
find_library(LIBFUZZER NAMES libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a
             libclang_rt.fuzzer_no_main.a PATHS ${clang_runtimes})

foreach(needed SQLite3_FOUND BOOST_INCLUDE BOOST_PROGRAM_OPTIONS JSON_INCLUDE LIBFUZZER)
  if(NOT ${needed})
    message(FATAL_ERROR "A library is missing (${needed}). On Debian and Ubuntu, run:\n"
            "  apt-get install libsqlite3-dev libboost-program-options-dev nlohmann-json3-dev libclang-rt-dev\n")
  endif()
endforeach()

add_library(Boost::program_options INTERFACE IMPORTED)
target_include_directories(Boost::program_options INTERFACE ${BOOST_INCLUDE})
target_link_libraries(Boost::program_options INTERFACE ${BOOST_PROGRAM_OPTIONS})

add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
target_include_directories(nlohmann_json::nlohmann_json INTERFACE ${JSON_INCLUDE})
# An enum is written by its name, and never as a number by mistake.
target_compile_definitions(nlohmann_json::nlohmann_json INTERFACE JSON_DISABLE_ENUM_SERIALIZATION=1)

add_library(LibFuzzer INTERFACE IMPORTED)
target_link_libraries(LibFuzzer INTERFACE ${LIBFUZZER})
