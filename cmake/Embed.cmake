# embed_files(TARGET FUNCTION FILE...) compiles text files into TARGET. It defines
#   std::map<std::string, std::string> viewfuzz::FUNCTION()
# which maps each file's name to its contents.
function(embed_files target function)
  set(entries "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} contents)
    get_filename_component(name ${path} NAME)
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
