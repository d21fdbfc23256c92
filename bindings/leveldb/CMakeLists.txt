# LevelDB's interface on siftdb, compiled against the system's LevelDB headers.

find_path(SIFTDB_LEVELDB_INCLUDE_DIR leveldb/db.h)
if(SIFTDB_LEVELDB_INCLUDE_DIR)
  file(STRINGS ${SIFTDB_LEVELDB_INCLUDE_DIR}/leveldb/db.h minor_version REGEX "kMinorVersion =")
  string(REGEX MATCH "[0-9]+" minor_version "${minor_version}")
endif()
if(NOT minor_version GREATER_EQUAL 23)
  message(STATUS "Not building libsiftdb-leveldb.so: it needs the headers of LevelDB 1.23")
  return()
endif()

add_library(siftdb-leveldb SHARED
  batch.cc
  c_batch.cc
  c_database.cc
  c_options.cc
  cache.cc
  comparator.cc
  database.cc
  directory.cc
  env.cc
  env_files.cc
  env_helpers.cc
  filter_policy.cc
  iterator.cc
  open.cc
  options.cc
  properties.cc
  repair.cc
  sizes.cc
  status.cc
)
add_library(siftdb::leveldb ALIAS siftdb-leveldb)
target_include_directories(siftdb-leveldb SYSTEM PUBLIC ${SIFTDB_LEVELDB_INCLUDE_DIR})
# The engine is inside and hidden, so that there is one file to preload.
target_link_libraries(siftdb-leveldb PRIVATE siftdb_engine absl::flat_hash_map ${CMAKE_DL_LIBS})
target_compile_options(siftdb-leveldb PRIVATE -fno-semantic-interposition -fexceptions)

# `RepairDB` looks for kvtool from the library's own folder, as installed and as built.
include(GNUInstallDirs)
file(RELATIVE_PATH to_programs ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(siftdb-leveldb PRIVATE
  SIFTDB_INSTALLED_PROGRAMS="${to_programs}" SIFTDB_BUILT_PROGRAMS="../../tools")

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(siftdb-leveldb PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${exports} UNITY_BUILD_BATCH_SIZE 0)
# Its calls to itself stay inside, though LevelDB may be loaded too. It is never unloaded, since
# threads that have read from a database call into it as they end.
target_link_options(siftdb-leveldb PRIVATE
  LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions LINKER:-z,nodelete)

if(SIFTDB_INSTALL)
  install(TARGETS siftdb-leveldb)
endif()
