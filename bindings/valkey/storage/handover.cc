// Under id 0, each collection has a key where a member would be, and a seal where the tallies would
// be. The seal holds the fingerprint, and is written once all else is durable.

#include "bindings/valkey/storage/handover.h"

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/coding.h"

namespace siftdb::valkey {
namespace {

constexpr CollectionId kHandoverId{0};

// A new layout needs a new name, and files in the old one are then built again.
std::string SealKey() { return TalliesOf(kHandoverId) + "layout 1"; }

// After a crash the module's database has no handover, just like anybody else's. So a file says
// whose it is.
absl::Status ClaimDirectory(const std::filesystem::path& path) {
  const std::filesystem::path mark = path / "VALKEY-MODULE";
  std::error_code error;
  if (std::filesystem::exists(mark, error)) return absl::OkStatus();
  absl::Status found = DB::StoredOptions(path).status();
  if (found.ok()) {
    return absl::AlreadyExistsError(
        absl::StrCat(path.native(),
                     " is a database that the module did not make; give the server another `dir`"));
  }
  if (!absl::IsFailedPrecondition(found)) return found;
  std::filesystem::create_directory(path, error);
  if (!error && std::ofstream(mark).is_open()) return absl::OkStatus();
  return absl::ErrnoToStatus(error ? error.value() : errno, "cannot create " + mark.native());
}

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
  SIFT_RETURN_IF_ERROR(ClaimDirectory(path));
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
