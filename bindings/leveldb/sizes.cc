#include "bindings/leveldb/sizes.h"

#include <mutex>

#include "absl/container/flat_hash_map.h"

namespace siftdb::drop_in {
namespace {

struct KnownSizes {
  // Never destroyed, since a program's own static objects may outlive this library's.
  static KnownSizes& Get() {
    static auto* const known = new KnownSizes;
    return *known;
  }

  std::mutex mutex;
  absl::flat_hash_map<const void*, size_t> by_owner;
};

}  // namespace

StatedSize::StatedSize(const void* owner, size_t size) : owner_(owner), size_(size) {
  const std::lock_guard lock(KnownSizes::Get().mutex);
  KnownSizes::Get().by_owner[owner] = size;
}

StatedSize::~StatedSize() {
  const std::lock_guard lock(KnownSizes::Get().mutex);
  KnownSizes::Get().by_owner.erase(owner_);
}

std::optional<size_t> StatedSize::Of(const void* owner) {
  KnownSizes& known = KnownSizes::Get();
  const std::lock_guard lock(known.mutex);
  const auto found = known.by_owner.find(owner);
  return found != known.by_owner.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace siftdb::drop_in
