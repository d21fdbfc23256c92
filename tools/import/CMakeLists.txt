# What `kvtool import` does. LevelDB and RocksDB are loaded when it runs, and never linked.
add_library(siftdb_import STATIC
  child_process.cc
  copy.cc
  engine_library.cc
  log_check.cc
  rocksdb_options.cc
  source.cc
  source_reader.cc
)
target_link_libraries(siftdb_import PUBLIC siftdb_records PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(kvtool PRIVATE siftdb_import)
