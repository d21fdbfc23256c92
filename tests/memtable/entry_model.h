// What memtables, tables and merges are all compared with: a `std::map` from each key to its
// entries.

#ifndef SIFTDB_TESTS_MEMTABLE_ENTRY_MODEL_H_
#define SIFTDB_TESTS_MEMTABLE_ENTRY_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "memtable/memtable.h"
#include "tests/support/model_generator.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::test {

struct OwnedEntry {
  uint64_t sequence = 0;
  std::optional<std::string> value;  // none for a deletion

  internal::Entry view() const;

  bool operator==(const OwnedEntry&) const = default;
};

OwnedEntry Own(const internal::Entry& entry);
std::ostream& operator<<(std::ostream& out, const OwnedEntry& entry);

using Entries = std::vector<OwnedEntry>;  // newest first
using EntryModel = std::map<std::string, Entries>;

// From a table's row or a merge.
template <typename Source>
Entries EntriesOf(const Source& source) {
  Entries entries;
  source.ForEachEntry([&](const internal::Entry& entry) {
    entries.push_back(Own(entry));
    return true;
  });
  return entries;
}

// Puts, overwrites and deletions of awkward keys, numbered from 1.
EntryModel RandomEntries(ModelGenerator& random, uint64_t write_count);

// The keys numbered 0, 2, 4 and so on, each with one entry.
EntryModel EvenKeys(uint64_t key_count, size_t value_bytes);

// Adds the entries in the order of their sequence numbers.
void AddEntries(const EntryModel& model, internal::Memtable& memtable);

// What the engine's cursors have in common.
class AnyCursor {
 public:
  virtual ~AnyCursor() = default;

  virtual void Seek(std::string_view key) = 0;
  virtual void SeekBefore(std::optional<std::string_view> key) = 0;
  virtual void Step(internal::Direction direction) = 0;

  // Nothing unless the cursor is valid.
  virtual std::optional<EntryModel::value_type> Current() const = 0;
};

// Walks from end to end both ways, then from random places with random turns.
testing::AssertionResult WalksLike(AnyCursor& cursor, const EntryModel& model,
                                   ModelGenerator& random);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_MEMTABLE_ENTRY_MODEL_H_
