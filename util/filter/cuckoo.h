// A cuckoo filter (Fan, Andersen, Kaminsky and Mitzenmacher, 2014). A key's fingerprint is in one
// of two buckets, and either can be found from the other and the fingerprint, so fingerprints can
// move to make room. For one thread, or any number that only read.
//
// The usual insertion evicts at random and, when it gives up, is left holding some other key. This
// one first searches for a whole chain of moves and only then makes them, so failing changes
// nothing.

#ifndef SIFTDB_UTIL_FILTER_CUCKOO_H_
#define SIFTDB_UTIL_FILTER_CUCKOO_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/filter/cuckoo_buckets.h"

namespace siftdb::internal {

class Cuckoo {
 public:
  // Empty. `shape` must be valid.
  Cuckoo(CuckooShape shape, uint64_t seed) : Cuckoo(shape, seed, {}) {}

  //   | fingerprint bits u8 | bucket count u32 | seed u64 | buckets |
  void AppendTo(std::string& out) const;
  // Nothing if the bytes are malformed.
  static std::optional<Cuckoo> Read(ByteReader& reader);

  // Each is false if it changed nothing.
  bool Add(KeyHash hash);
  bool Remove(KeyHash hash);
  void Clear();

  void Prefetch(KeyHash hash) const;
  // How many copies of the key's fingerprint its buckets hold.
  int Count(KeyHash hash) const;
  bool MayContain(KeyHash hash) const { return Count(hash) > 0; }

  const CuckooShape& shape() const { return buckets_.shape(); }
  uint64_t seed() const { return seed_; }
  uint64_t used_slots() const { return used_slots_; }

  // The share of absent keys that the filter lets through at its present load.
  double ExpectedRate() const;

 private:
  // A fingerprint, and a bucket that it may be in.
  struct Place {
    Fingerprint fingerprint;
    uint32_t bucket;
  };
  // A move that the search for a free slot considers, to make room for the one at `cause`.
  // The new key itself is its own cause.
  struct Move {
    Place to;
    uint32_t cause;
  };

  Cuckoo(CuckooShape shape, uint64_t seed, std::string_view buckets)
      : buckets_(shape, buckets), seed_(seed) {}

  Place FirstPlace(KeyHash hash) const;
  Place OtherPlace(Place place) const;

  // False if `bucket` lacks `from`.
  bool Replace(uint32_t bucket, Fingerprint from, Fingerprint to);

  CuckooBuckets buckets_;
  uint64_t seed_;
  uint64_t used_slots_ = 0;
  std::vector<Move> moves_;  // kept for its memory
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_CUCKOO_H_
