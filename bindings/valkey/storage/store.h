// What all of a server's collections share. It outlives them.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_STORE_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_STORE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "bindings/valkey/storage/id_registry.h"
#include "bindings/valkey/storage/janitor.h"
#include "bindings/valkey/storage/pressure.h"
#include "siftdb/db.h"

namespace siftdb::valkey {

struct Store {
  Store(std::unique_ptr<DB> opened, size_t write_buffer_bytes)
      : db(std::move(opened)), pressure(*db, write_buffer_bytes) {}

  const std::unique_ptr<DB> db;
  Pressure pressure;
  IdRegistry ids;
  Janitor janitor{*db, ids, pressure};

  // How many collections have a fault, and how many have members that expire.
  std::atomic<int64_t> faulty_count = 0;
  std::atomic<int64_t> expiring_count = 0;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_STORE_H_
