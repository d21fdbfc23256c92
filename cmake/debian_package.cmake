# `cpack` makes one Debian package of all that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The siftdb project <nobody@siftdb.invalid>"
    CACHE STRING "The name and address of whoever maintains the Debian package")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "embedded key-value store that answers misses from its filters")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "siftdb keeps ordered keys and values in a directory, as a log-structured
merge tree. This package has the library for C++ and C, its headers, and
kvtool, which loads, inspects and repairs a database.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_policy.cmake)
set(CPACK_SIFTDB_ARCHITECTURE ${CMAKE_LIBRARY_ARCHITECTURE})
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# What the programs load is found by dpkg-shlibdeps. The rest is for compiling against the library.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libabsl-dev, libsnappy-dev, liburing-dev, libzstd-dev")
if(BUILD_SHARED_LIBS OR TARGET siftdb-leveldb)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
endif()

include(CPack)
