// Names one state of one collection, on every server that has it. Each write gives a new stamp,
// which travels with the write and is saved with the members. So equal stamps mean equal contents:
// that is how a replica knows that it is in step, and a restart that local files can be reused.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_STAMP_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_STAMP_H_

#include <compare>
#include <cstdint>
#include <random>
#include <string>

#include "bindings/valkey/storage/coding.h"

namespace siftdb::valkey {

// All zeros is a collection that does not exist yet.
struct Stamp {
  uint64_t series = 0;
  uint64_t serial = 0;

  static Stamp Random() {
    std::random_device device;
    std::uniform_int_distribution<uint64_t> bits;
    return {bits(device), bits(device)};
  }

  static Stamp ReadFrom(Decoder& decoder) { return {decoder.ReadOrdered(), decoder.ReadOrdered()}; }

  void AppendTo(std::string& out) const {
    AppendOrdered(out, series);
    AppendOrdered(out, serial);
  }

  auto operator<=>(const Stamp&) const = default;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_STAMP_H_
