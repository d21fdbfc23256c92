# The engine is linked in and hidden, so the module is one file whatever kind of library is built.
add_library(siftdb-valkey MODULE
  aof_fingerprint.cc
  channel.cc
  commands/glob.cc
  commands/reads.cc
  commands/replication.cc
  commands/request.cc
  commands/scan.cc
  commands/table.cc
  commands/writes.cc
  data_type.cc
  descriptors.cc
  fork_bridge.cc
  info.cc
  keyspace.cc
  module.cc
  primary_link.cc
  restart.cc
  server/api.cc
  settings.cc
  storage/change.cc
  storage/change_batch.cc
  storage/collection.cc
  storage/handover.cc
  storage/id_registry.cc
  storage/janitor.cc
  storage/overlay.cc
  storage/pending_copy.cc
  storage/pressure.cc
  storage/small_collections.cc
  storage/view.cc
  sweeper.cc
  throttle.cc
)
target_link_libraries(siftdb-valkey PRIVATE siftdb_engine absl::flat_hash_map)
target_compile_options(siftdb-valkey PRIVATE -fexceptions)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(siftdb-valkey PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON LINK_DEPENDS ${exports}
  UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)
# Never unloaded, since fork handlers and threads that have read from the database call into it.
target_link_options(siftdb-valkey PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)

if(SIFTDB_INSTALL)
  # Redis refuses a module that may not be executed.
  install(TARGETS siftdb-valkey LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
          PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                      WORLD_EXECUTE)
endif()
