# One program for each peer, so that each gets only its own libraries.

# siftdb_add_peer(NAME HEADER [PREFIX]) makes compare_NAME, from the peer in PREFIX or the system's.
function(siftdb_add_peer name header)
  if(ARGN)
    set(where PATHS ${ARGN} PATH_SUFFIXES include lib NO_DEFAULT_PATH)
  endif()
  find_path(peer_headers ${header} ${where} NO_CACHE REQUIRED)
  find_library(peer_library ${name} ${where} NO_CACHE REQUIRED)
  add_executable(compare_${name} engines/${name}_main.cc)
  target_include_directories(compare_${name} SYSTEM PRIVATE ${peer_headers})
  target_link_libraries(compare_${name} PRIVATE siftdb_bench ${peer_library})
endfunction()

siftdb_add_peer(leveldb leveldb/db.h)
siftdb_add_peer(lmdb lmdb.h)
siftdb_add_peer(rocksdb rocksdb/db.h ${SIFTDB_ROCKSDB_PREFIX})

if(SIFTDB_ROCKSDB_PREFIX)
  # conda's RocksDB needs the newer C++ library, and the Snappy, that come with it.
  target_link_libraries(compare_rocksdb PRIVATE ${SIFTDB_ROCKSDB_PREFIX}/lib/libstdc++.so)
endif()
