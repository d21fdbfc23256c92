// `leveldb::WriteBatch`. Programs copy its one string inline, so the changes must all be in that.
// LevelDB's `DumpFile` fills the string from a log, so the layout is LevelDB's, and is not trusted:
//
//   batch    twelve bytes that only LevelDB uses, and then the changes
//   change   1 bytes(key) bytes(value)  |  0 bytes(key)
//   bytes    their number, seven bits at a time with the lowest first, and then themselves

#include <leveldb/write_batch.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "bindings/leveldb/status.h"

namespace {

constexpr char kPutMark = 1;
constexpr char kDeleteMark = 0;
constexpr size_t kMoreBits = 0x80;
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

// False if it runs past `end`.
bool TakeField(const char*& next, const char* end, leveldb::Slice& field) {
  size_t size = 0;
  for (size_t weight = 1; next != end; weight *= kMoreBits) {
    const size_t digit = static_cast<uint8_t>(*next++);
    size += weight * (digit % kMoreBits);
    if (digit >= kMoreBits) continue;
    if (size > static_cast<size_t>(end - next)) return false;
    field = {std::exchange(next, next + size), size};
    return true;
  }
  return false;
}

}  // namespace

namespace leveldb {

WriteBatch::Handler::~Handler() = default;
WriteBatch::WriteBatch() : rep_(kEmptyBatchBytes, '\0') {}
WriteBatch::~WriteBatch() = default;

void WriteBatch::Put(const Slice& key, const Slice& value) {
  AddChange(rep_, kPutMark, {key, value});
}

void WriteBatch::Delete(const Slice& key) { AddChange(rep_, kDeleteMark, {key}); }

void WriteBatch::Clear() { rep_.resize(kEmptyBatchBytes); }

size_t WriteBatch::ApproximateSize() const { return rep_.size(); }

void WriteBatch::Append(const WriteBatch& source) { rep_.append(source.rep_, kEmptyBatchBytes); }

Status WriteBatch::Iterate(Handler* handler) const {
  const char* const end = rep_.data() + rep_.size();
  for (const char* next = rep_.data() + std::min(kEmptyBatchBytes, rep_.size()); next != end;) {
    const char mark = *next++;
    Slice key;
    Slice value;
    if (mark == kPutMark && TakeField(next, end, key) && TakeField(next, end, value)) {
      handler->Put(key, value);
    } else if (mark == kDeleteMark && TakeField(next, end, key)) {
      handler->Delete(key);
    } else {
      return Status::Corruption("a change in the batch is malformed");
    }
  }
  return {};
}

}  // namespace leveldb
