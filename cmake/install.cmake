# Installs the libraries, their headers, and what find_package and pkg-config read. Nothing
# installed names the prefix, so the result can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/siftdb)
set(pkg_config_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# So that what is installed still finds an Abseil that is outside the system's folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(siftdb siftdb-filter PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

function(siftdb_install library)
  install(TARGETS ${library} EXPORT ${library}-targets
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${library}-targets NAMESPACE siftdb:: DESTINATION ${package_dir})

  # Only one of the two kinds is installed, so a static one needs no `pkg-config --static`.
  get_target_property(packages ${library} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "absl::[a-z_]+|siftdb::(snappy|uring|zstd)" packages "${packages}")
  list(TRANSFORM packages REPLACE "absl::" "absl_")
  list(TRANSFORM packages REPLACE "siftdb::(uring|zstd)" "lib\\1")
  list(TRANSFORM packages REPLACE "siftdb::" "")
  list(JOIN packages " " packages)
  if(NOT BUILD_SHARED_LIBS)
    list(JOIN SIFTDB_CXX_RUNTIME " -l" runtime)
    set(runtime "-pthread -l${runtime}")
  endif()
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
       ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/siftdb.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${pkg_config_dir})
endfunction()

siftdb_install(siftdb)
siftdb_install(siftdb-filter)
install(DIRECTORY include/siftdb TYPE INCLUDE)
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})

write_basic_package_version_file(siftdb-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/siftdb-codecs.cmake cmake/siftdb-config.cmake
              ${PROJECT_BINARY_DIR}/siftdb-config-version.cmake
        DESTINATION ${package_dir})
