# Each peer has programs of its own, so that each gets only its own libraries.

# siftdb_add_peer(NAME HEADER [PREFIX]) makes the target peer_NAME, of the peer in PREFIX or the
# system's, and the program compare_NAME.
function(siftdb_add_peer name header)
  if(ARGN)
    set(where PATHS ${ARGN} PATH_SUFFIXES include lib NO_DEFAULT_PATH)
  endif()
  find_path(peer_headers ${header} ${where} NO_CACHE REQUIRED)
  find_library(peer_library ${name} ${where} NO_CACHE REQUIRED)
  add_library(peer_${name} INTERFACE)
  target_include_directories(peer_${name} SYSTEM INTERFACE ${peer_headers})
  target_link_libraries(peer_${name} INTERFACE ${peer_library})
  add_executable(compare_${name} engines/${name}_main.cc)
  target_link_libraries(compare_${name} PRIVATE siftdb_bench peer_${name})
endfunction()

siftdb_add_peer(leveldb leveldb/db.h)
siftdb_add_peer(lmdb lmdb.h)
siftdb_add_peer(rocksdb rocksdb/db.h ${SIFTDB_ROCKSDB_PREFIX})

if(SIFTDB_ROCKSDB_PREFIX)
  # conda's RocksDB needs the newer C++ library, and the Snappy, that come with it.
  target_link_libraries(peer_rocksdb INTERFACE ${SIFTDB_ROCKSDB_PREFIX}/lib/libstdc++.so)
endif()

add_executable(awkward_rocksdb awkward/rocksdb_database.cc)
target_link_libraries(awkward_rocksdb PRIVATE siftdb_awkward peer_rocksdb)
