# Installs the library, its headers and the package that find_package(siftdb) reads.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/siftdb)

install(TARGETS siftdb EXPORT siftdb-targets)
install(DIRECTORY include/siftdb TYPE INCLUDE)
install(EXPORT siftdb-targets NAMESPACE siftdb:: DESTINATION ${package_dir})

write_basic_package_version_file(siftdb-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/siftdb-config.cmake ${PROJECT_BINARY_DIR}/siftdb-config-version.cmake
        DESTINATION ${package_dir})
