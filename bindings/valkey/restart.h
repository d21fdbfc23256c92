// Reuses the local files after a clean shutdown, wherever the server's own files lead to the same
// contents. For the server's thread.
//
// A collection in an RDB file begins with its stamp, so it can be matched as it is read. The
// append-only files show only at their end what each collection has become. If they are untouched
// since the shutdown, they are *skimmed*: collections follow the stamps and store nothing, and are
// matched when loading ends. Until then each has a fault, so one that finds no match never answers.

#ifndef SIFTDB_BINDINGS_VALKEY_RESTART_H_
#define SIFTDB_BINDINGS_VALKEY_RESTART_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/container/btree_map.h"
#include "absl/status/status.h"
#include "bindings/valkey/server/api.h"
#include "bindings/valkey/storage/collection.h"
#include "bindings/valkey/storage/handover.h"
#include "bindings/valkey/storage/store.h"

namespace siftdb::valkey {

class Restart {
 public:
  Restart(Store& store, const Handover& handover);

  void OnAofLoad(Context* context);

  // An empty collection, which has a fault while the files are skimmed.
  std::unique_ptr<Collection> NewCollection();

  // Gives `collection` the kept data that has its stamp. False if there is none, or if the files
  // are being skimmed.
  bool Reuse(Collection& collection);

  // When the server has loaded its files, or turns out to have none. Deletes what was not reused.
  absl::Status Finish(Context* context);

  uint64_t reused_count() const { return reused_count_; }

  // Readies the database for the next start. No write may follow.
  absl::Status HandOver(Context* context);

 private:
  Store& store_;
  absl::btree_multimap<Stamp, Summary> kept_;  // a copy has the stamp of its original
  std::string aof_fingerprint_;
  bool is_skimming_ = false;
  uint64_t reused_count_ = 0;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_RESTART_H_
