# Puts the module and kvtool in the wheel, with the shared libraries that they load. The C and C++
# runtimes are left to the system.

set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
set_target_properties(kvtool PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
# Unlike a RUNPATH, an RPATH also serves the libraries when they look for each other.
target_link_options(_core PRIVATE LINKER:--disable-new-dtags)
set_property(TARGET kvtool APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)

install(TARGETS _core kvtool RUNTIME_DEPENDENCY_SET libraries
        LIBRARY DESTINATION siftdb RUNTIME DESTINATION siftdb/bin)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION siftdb/lib PRE_EXCLUDE_REGEXES
        "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|c\\+\\+|c\\+\\+abi)[.-]")

get_filename_component(python_programs ${Python_EXECUTABLE} DIRECTORY)
find_program(SIFTDB_PATCHELF patchelf HINTS ${python_programs})
install(CODE "set(patchelf [[${SIFTDB_PATCHELF}]])")
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/rename_libraries.cmake)
