# Installs bin/viewfuzz. share/viewfuzz beside it tells the binary that it is installed.
#
# A wheel's LibTorch is copied to lib/viewfuzz, so that nothing that later happens to that torch can
# break viewfuzz. conda's loads parts of MKL by name at run time, and so is linked where it is.
install(FILES LICENSE README.md DESTINATION share/viewfuzz)
install(DIRECTORY docs DESTINATION share/viewfuzz)

# Unlike a RUNPATH, an RPATH comes before an LD_LIBRARY_PATH that is meant for another torch.
target_link_options(viewfuzz PRIVATE LINKER:--disable-new-dtags)

if(EXISTS ${torch_prefix}/conda-meta AND NOT EXISTS ${torch_dir}/lib/libgomp.so.1)
  set_target_properties(viewfuzz PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS viewfuzz DESTINATION bin)
else()
  set_target_properties(viewfuzz PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/viewfuzz")
  install(TARGETS viewfuzz RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/viewfuzz
          PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|util|pthread|gcc_s|stdc\\+\\+|sqlite3)\\.so")
endif()
