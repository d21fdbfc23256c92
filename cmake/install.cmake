# Installs the libraries, their headers and the package that find_package(siftdb) reads.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/siftdb)

foreach(library siftdb siftdb-filter)
  install(TARGETS ${library} EXPORT ${library}-targets)
  install(EXPORT ${library}-targets NAMESPACE siftdb:: DESTINATION ${package_dir})
endforeach()
install(DIRECTORY include/siftdb TYPE INCLUDE)

write_basic_package_version_file(siftdb-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/siftdb-config.cmake ${PROJECT_BINARY_DIR}/siftdb-config-version.cmake
        DESTINATION ${package_dir})
