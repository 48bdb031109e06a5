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
