#include "bindings/valkey/restart.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "bindings/valkey/aof_fingerprint.h"
#include "bindings/valkey/keyspace.h"
#include "bindings/valkey/status.h"

namespace siftdb::valkey {

Restart::Restart(Store& store, const Handover& handover)
    : store_(store), aof_fingerprint_(handover.aof_fingerprint) {
  for (const Summary& summary : handover.collections) {
    store_.ids.Reserve(summary.id);
    kept_.emplace(summary.stamp, summary);
  }
}

void Restart::OnAofLoad(Context* context) {
  is_skimming_ = !aof_fingerprint_.empty() && aof_fingerprint_ == AofFingerprint(context);
}

std::unique_ptr<Collection> Restart::NewCollection() {
  auto collection = std::make_unique<Collection>(store_);
  if (is_skimming_) {
    collection->Fail(absl::FailedPreconditionError(
        "the local files do not match the append-only file; restart the server to rebuild them"));
  }
  return collection;
}

bool Restart::Reuse(Collection& collection) {
  const auto match = kept_.find(collection.summary().stamp);
  if (is_skimming_ || match == kept_.end()) return false;
  collection.Adopt(match->second);
  kept_.erase(match);
  ++reused_count_;
  return true;
}

absl::Status Restart::Finish(Context* context) {
  aof_fingerprint_.clear();
  if (std::exchange(is_skimming_, false)) {
    SIFT_RETURN_IF_ERROR(KeyspaceWalk::VisitAll(context, [&](String*, Collection& each) {
      if (!each.fault().ok() && !Reuse(each)) LogFailure("load a key", each.fault());
      return absl::OkStatus();
    }));
  }
  for (const auto& [stamp, summary] : std::exchange(kept_, {})) store_.ids.Release(summary.id);
  return absl::OkStatus();
}

absl::Status Restart::HandOver(Context* context) {
  Handover handover;
  std::vector<Summary>& collections = handover.collections;
  SIFT_RETURN_IF_ERROR(KeyspaceWalk::VisitAll(context, [&](String*, Collection& each) {
    if (each.fault().ok()) collections.push_back(each.summary());
    return absl::OkStatus();
  }));
  std::ranges::sort(collections, {}, &Summary::id);
  const auto is_same = [](const Summary& a, const Summary& b) { return a.id == b.id; };
  collections.erase(std::unique(collections.begin(), collections.end(), is_same),
                    collections.end());

  // Besides the faulty, the walk misses keys that are being freed or are arriving with a slot.
  std::vector<CollectionId> ids;
  for (const Summary& summary : collections) ids.push_back(summary.id);
  const bool is_all = store_.ids.ReleaseAllBut(ids) == 0;
  if (is_all && IsAofComplete(context)) handover.aof_fingerprint = AofFingerprint(context);

  SIFT_RETURN_IF_ERROR(store_.janitor.Stop());
  SIFT_RETURN_IF_ERROR(LeaveHandover(*store_.db, handover));
  LogNotice(absl::StrCat("kept ", collections.size(), " collections for the next start"));
  return absl::OkStatus();
}

}  // namespace siftdb::valkey
