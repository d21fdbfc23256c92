#include "db/read/value_read_ahead.h"

#include <algorithm>
#include <optional>

#include "absl/status/statusor.h"
#include "db/files/value_file.h"
#include "db/read/large_value.h"
#include "table/blob/value_record.h"

namespace siftdb::internal {
namespace {

// One record, as a file of its own.
class RecordInMemory final : public ReadableFile {
 public:
  explicit RecordInMemory(std::span<const char> bytes) : bytes_(bytes.data(), bytes.size()) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    return bytes_.copy(buffer.data(), buffer.size(), std::min<uint64_t>(offset, bytes_.size()));
  }
  absl::StatusOr<uint64_t> Size() const override { return bytes_.size(); }

 private:
  const std::string_view bytes_;
};

}  // namespace

void ValueReadAhead::Start(std::span<const ValueRef> refs) {
  refs_.clear();
  if (refs.empty()) return;
  {
    char byte = 0;
    BatchedRead probe{.buffer = {&byte, 1}};
    ReadQueue queue(rings_);
    if (!StartRead(refs.front(), probe, queue) || probe.done) return;
  }
  refs_.assign(refs.begin(), refs.end());
  reads_.assign(refs.size(), {});
  uint64_t bytes = 0;
  for (const ValueRef& ref : refs) bytes += ref.stored_bytes;
  buffer_.resize(std::max<uint64_t>(bytes, buffer_.size()));

  ReadQueue queue(rings_);
  char* next = buffer_.data();
  for (size_t i = 0; i < refs.size(); next += refs[i++].stored_bytes) {
    reads_[i].buffer = {next, refs[i].stored_bytes};
    StartRead(refs[i], reads_[i], queue);
  }
}

bool ValueReadAhead::StartRead(const ValueRef& ref, BatchedRead& read, ReadQueue& queue) const {
  const ValueFile* const file = FindValueFile(state_, ref.address.origin);
  const std::optional<uint64_t> position = file != nullptr ? file->PositionOf(ref) : std::nullopt;
  if (!position.has_value()) return false;
  read.offset = *position;
  file->bytes().StartReads({&read, 1}, queue);
  return true;
}

bool ValueReadAhead::Take(std::string_view key, const ValueRef& ref, std::string& value) const {
  const size_t index = std::ranges::find(refs_, ref.address, &ValueRef::address) - refs_.begin();
  return index < refs_.size() && reads_[index].done &&
         ValueRecord{RecordInMemory(reads_[index].buffer), {}, 0, key, ref}.Read({}, value).ok();
}

}  // namespace siftdb::internal
