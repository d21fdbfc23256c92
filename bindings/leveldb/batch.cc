// `leveldb::WriteBatch`. Programs copy its one string inline, so the changes must all be in that:
//
//   change   'P' bytes(key) bytes(value)  |  'D' bytes(key)
//   bytes    their number, seven bits at a time with the lowest first, and then themselves

#include <leveldb/write_batch.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "bindings/leveldb/status.h"

namespace {

constexpr char kPutMark = 'P';
constexpr char kDeleteMark = 'D';
constexpr size_t kMoreBits = 0x80;

// Programs that cut their batches by size then cut them where they do with LevelDB.
constexpr size_t kEmptyBatchBytes = 12;

// Adds all of the change or, for lack of memory, none.
void AddChange(std::string& changes, char mark, std::initializer_list<leveldb::Slice> fields) {
  constexpr size_t kMaxSizeBytes = 10;
  size_t needed = changes.size() + 1;
  for (const leveldb::Slice& field : fields) needed += kMaxSizeBytes + field.size();
  if (needed > changes.capacity()) changes.reserve(std::max(needed, 2 * changes.capacity()));

  changes.push_back(mark);
  for (const leveldb::Slice& field : fields) {
    size_t left = field.size();
    for (; left >= kMoreBits; left /= kMoreBits)
      changes.push_back(static_cast<char>(left | kMoreBits));
    changes.push_back(static_cast<char>(left));
    changes.append(field.data(), field.size());
  }
}

leveldb::Slice TakeField(const char*& next) {
  size_t size = 0;
  for (size_t weight = 1;; weight *= kMoreBits) {
    const size_t digit = static_cast<uint8_t>(*next++);
    size += weight * (digit % kMoreBits);
    if (digit < kMoreBits) return {std::exchange(next, next + size), size};
  }
}

}  // namespace

namespace leveldb {

WriteBatch::Handler::~Handler() = default;
WriteBatch::WriteBatch() = default;
WriteBatch::~WriteBatch() = default;

void WriteBatch::Put(const Slice& key, const Slice& value) {
  AddChange(rep_, kPutMark, {key, value});
}

void WriteBatch::Delete(const Slice& key) { AddChange(rep_, kDeleteMark, {key}); }

void WriteBatch::Clear() { rep_.clear(); }

size_t WriteBatch::ApproximateSize() const { return kEmptyBatchBytes + rep_.size(); }

void WriteBatch::Append(const WriteBatch& source) { rep_.append(source.rep_); }

Status WriteBatch::Iterate(Handler* handler) const {
  const char* const end = rep_.data() + rep_.size();
  for (const char* next = rep_.data(); next != end;) {
    const char mark = *next++;
    const Slice key = TakeField(next);
    if (mark == kPutMark) {
      handler->Put(key, TakeField(next));
    } else {
      handler->Delete(key);
    }
  }
  return {};
}

}  // namespace leveldb
