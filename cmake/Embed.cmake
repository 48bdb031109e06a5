# embed_files(TARGET FUNCTION FOLDER PATTERN) compiles the text files under FOLDER into TARGET. It defines
#   std::map<std::string, std::string> viewfuzz::FUNCTION()
# which maps each file's path within FOLDER to its contents.
function(embed_files target function folder pattern)
  set(folder ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${folder}/${pattern})
  set(entries "")
  foreach(path IN LISTS paths)
    file(READ ${path} contents)
    file(RELATIVE_PATH name ${folder} ${path})
    string(APPEND entries "      {\"${name}\", R\"embedded(${contents})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <map>
#include <string>
namespace viewfuzz {
std::map<std::string, std::string> @function@() {
  return {
@entries@  };
}
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()

# embed_parts(TARGET FOLDER MODULE...) defines runtime_parts() of src/repro/parts.h in TARGET, from these
# modules of the Python package in FOLDER and all that they import from it.
function(embed_parts target folder)
  set(folder ${PROJECT_SOURCE_DIR}/${folder})
  set(script ${PROJECT_SOURCE_DIR}/cmake/list_parts.py)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${folder}/*.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script} ${paths})
  execute_process(COMMAND ${VIEWFUZZ_BUILD_PYTHON} ${script} ${folder} ${ARGN}
                  OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
  set(source ${PROJECT_BINARY_DIR}/embedded/runtime_parts.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT "@table@")
  target_sources(${target} PRIVATE ${source})
endfunction()
