// `leveldb::NewBloomFilterPolicy`. A database takes only its bits per key, but programs also call
// it themselves, or wrap it.

#include <leveldb/filter_policy.h>

#include <algorithm>
#include <string>

#include "absl/status/statusor.h"
#include "bindings/leveldb/sizes.h"
#include "bindings/leveldb/status.h"
#include "siftdb/filter.h"
#include "siftdb/limits.h"

namespace siftdb::drop_in {
namespace {

class BloomPolicy final : public leveldb::FilterPolicy {
 public:
  explicit BloomPolicy(int bits_per_key)
      : bits_per_key_(static_cast<FilterPolicy*>(this),
                      std::clamp(bits_per_key, 1, static_cast<int>(kMaxFilterBitsPerKey))) {}

  // Not the name of LevelDB's policy, since neither can read the other's filters.
  const char* Name() const override { return "siftdb.BloomFilter"; }

  void CreateFilter(const leveldb::Slice* keys, int n, std::string* dst) const override {
    absl::StatusOr<BloomFilter> filter =
        BloomFilter::CreateWithBitsPerKey(std::max(n, 1), static_cast<double>(bits_per_key_.get()));
    if (!filter.ok()) return;  // too large; no bytes at all match every key
    for (int i = 0; i < n; ++i) filter->AddExclusive(ToView(keys[i]));
    dst->append(filter->Save());
  }

  bool KeyMayMatch(const leveldb::Slice& key, const leveldb::Slice& filter) const override {
    const absl::StatusOr<BloomFilter> loaded = BloomFilter::Load(ToView(filter));
    return !loaded.ok() || loaded->MayContain(ToView(key));
  }

 private:
  const StatedSize bits_per_key_;
};

}  // namespace
}  // namespace siftdb::drop_in

namespace leveldb {

FilterPolicy::~FilterPolicy() = default;

const FilterPolicy* NewBloomFilterPolicy(int bits_per_key) {
  return new siftdb::drop_in::BloomPolicy(bits_per_key);
}

}  // namespace leveldb
