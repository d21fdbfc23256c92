# What db/api/admin.h declares. Only kvtool needs it, so it is no part of libsiftdb.
add_library(siftdb_admin STATIC EXCLUDE_FROM_ALL
  ../recovery/salvage/damage.cc
  ../recovery/salvage/family_salvage.cc
  ../recovery/salvage/frame_search.cc
  ../recovery/salvage/inventory.cc
  ../recovery/salvage/log_scan.cc
  ../recovery/salvage/remains.cc
  ../recovery/salvage/repair.cc
  ../recovery/salvage/salvaged_table.cc
  ../recovery/salvage/salvaged_values.cc
  ../recovery/salvage/stored_file.cc
  ../recovery/salvage/unlisted_records.cc
  ../recovery/salvage/verify.cc
  basics.cc
  build_database.cc
  describe_database.cc
  describe_table.cc
  list_entries.cc
  record_buffer.cc
  sorter.cc
  spill.cc
  whole_change.cc
)
target_link_libraries(siftdb_admin PUBLIC siftdb_engine PRIVATE absl::cleanup)
set_target_properties(siftdb_admin PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
