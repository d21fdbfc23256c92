// Under id 0, each collection has a key where a member would be, and a seal where the tallies would
// be. The seal holds the fingerprint, and is written once all else is durable.

#include "bindings/valkey/storage/handover.h"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/coding.h"

namespace siftdb::valkey {
namespace {

constexpr CollectionId kHandoverId{0};

// A new layout needs a new name, and files in the old one are then built again.
std::string SealKey() { return TalliesOf(kHandoverId) + "layout 1"; }

absl::StatusOr<Handover> TakeHandover(DB& db) {
  Handover handover;
  SIFT_RETURN_IF_ERROR(db.Get(SealKey(), &handover.aof_fingerprint));
  bool is_intact = true;
  const auto read = [&](std::string_view key, std::string_view stored) {
    Decoder decoder(stored);
    handover.collections.push_back(
        {CollectionId{Decoder(key.substr(kPrefixBytes)).ReadOrdered()}, Stamp::ReadFrom(decoder),
         static_cast<int64_t>(decoder.ReadVarint()), decoder.ReadDeadline()});
    return is_intact = decoder.ok();
  };
  SIFT_RETURN_IF_ERROR(db.Scan({.prefix = MembersOf(kHandoverId)}, read));
  if (!is_intact) return absl::DataLossError("the handover is malformed");
  SIFT_RETURN_IF_ERROR(db.DeleteRange(MembersOf(kHandoverId), EndOf(kHandoverId), {.sync = true}));
  return handover;
}

}  // namespace

absl::Status LeaveHandover(DB& db, const Handover& handover) {
  for (const Summary& summary : handover.collections) {
    std::string key = MembersOf(kHandoverId);
    AppendOrdered(key, static_cast<uint64_t>(summary.id));
    std::string stored;
    summary.stamp.AppendTo(stored);
    AppendVarint(stored, summary.count);
    AppendDeadline(stored, summary.next_deadline);
    SIFT_RETURN_IF_ERROR(db.Put(key, stored, kUnlogged));
  }
  SIFT_RETURN_IF_ERROR(db.Flush());
  return db.Put(SealKey(), handover.aof_fingerprint, {.sync = true});
}

absl::StatusOr<std::unique_ptr<DB>> OpenAndTakeHandover(const std::filesystem::path& path,
                                                        const Options& options,
                                                        Handover& handover) {
  absl::StatusOr<std::unique_ptr<DB>> db = DB::Open(path, options);
  if (db.ok()) {
    absl::StatusOr<Handover> taken = TakeHandover(**db);
    if (taken.ok()) {
      handover = *std::move(taken);
      return db;
    }
    db->reset();
  } else if (!absl::IsDataLoss(db.status())) {
    return db;
  }
  SIFT_RETURN_IF_ERROR(DB::Destroy(path));
  return DB::Open(path, options);
}

}  // namespace siftdb::valkey
