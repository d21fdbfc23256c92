#include "tests/cliffs/family_driver.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "siftdb/table_file.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"

namespace siftdb::test {
namespace {

constexpr size_t kKeyBytes = 14;
constexpr size_t kLargeFactor = 100;
constexpr size_t kNoiseBytes = size_t{256} << 10;
constexpr size_t kMaxAppendedBytes = size_t{16} << 10;
constexpr uint64_t kDescendingStart = 999'999'999;

std::string PrefixOf(uint64_t stream) {
  return absl::StrCat(absl::Dec(stream, absl::kZeroPad3), "/");
}

std::string KeyOf(uint64_t stream, uint64_t number) {
  return absl::StrCat(PrefixOf(stream), absl::Dec(number, absl::kZeroPad10));
}

absl::Status Expect(const Iterator& iterator, const std::optional<std::string>& key) {
  SIFTDB_RETURN_IF_ERROR(iterator.status());
  if (iterator.Valid() ? key == iterator.key() : !key.has_value()) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("an iterator is at ", iterator.Valid() ? std::string(iterator.key()) : "the end",
                   " instead of ", key.value_or("the end")));
}

}  // namespace

size_t DrawWeighted(std::mt19937_64& random, std::span<const uint64_t> weights) {
  uint64_t point = random() % std::reduce(weights.begin(), weights.end());
  size_t position = 0;
  while (point >= weights[position]) point -= weights[position++];
  return position;
}

FamilyDriver::FamilyDriver(Family family, const FamilyMix& mix, const Setup& setup)
    : family_(std::move(family)),
      mix_(mix),
      setup_(setup),
      random_(setup.seed),
      noise_(kNoiseBytes, 0),
      written_(mix.streams) {
  for (char& byte : noise_) byte = static_cast<char>(random_());
  const uint64_t large_bytes =
      mix.large_one_in > 0 ? mix.value_bytes * kLargeFactor / mix.large_one_in : 0;
  const uint64_t writes = setup.expected_bytes / (kKeyBytes + mix.value_bytes + large_bytes);
  keys_per_stream_ = writes / mix.writes_per_key / mix.streams + 1;
}

std::string FamilyDriver::NextKey() {
  if (!mix_.is_ordered()) return AnyKey();
  const uint64_t stream = Below(mix_.streams);
  const uint64_t number = written_[stream]++;
  return KeyOf(stream, mix_.order == KeyOrder::kAscending ? number : kDescendingStart - number);
}

std::string FamilyDriver::AnyKey() {
  const uint64_t stream = Below(mix_.streams);
  uint64_t number = Below(mix_.is_ordered() ? written_[stream] + 1 : keys_per_stream_);
  if (mix_.order == KeyOrder::kDescending) number = kDescendingStart - number;
  if (mix_.order == KeyOrder::kSkewed) number >>= Below(12);
  return KeyOf(stream, number);
}

// Values do not compress, so that the bytes on disk can be held against the bytes put.
std::string_view FamilyDriver::NextValue() {
  const bool is_large = mix_.large_one_in > 0 && Below(mix_.large_one_in) == 0;
  const size_t bytes = mix_.value_bytes * (is_large ? kLargeFactor : 1);
  return std::string_view(noise_).substr(Below(kNoiseBytes - bytes), bytes);
}

absl::Status FamilyDriver::Step() {
  switch (const auto operation =
              static_cast<Operation>(DrawWeighted(random_, mix_.operation_weights))) {
    case Operation::kPut: {
      const std::string key = NextKey();
      return Write(operation, key, NextValue());
    }
    case Operation::kPutHotKey:
      return Write(operation, "state", NextValue().substr(0, mix_.value_bytes));
    case Operation::kMerge: {
      const std::string key = AnyKey();
      const bool has_room = live_.ValueBytes(key) < kMaxAppendedBytes;
      return Write(has_room ? operation : Operation::kPut, key, NextValue());
    }
    case Operation::kDelete:
      return Delete(AnyKey());
    case Operation::kDeleteRange:
      return DeleteKeysFrom(AnyKey(), mix_.burst_keys);
    case Operation::kDeleteEmptyRange: {
      const std::string parent = AnyKey();
      return DeleteRange(parent + "/", parent + "0");
    }
    case Operation::kPop:
      return Pop();
    case Operation::kSeek:
      return Seek();
    case Operation::kIngest:
      return Ingest();
  }
  return absl::InternalError("unknown operation");
}

absl::Status FamilyDriver::Write(Operation operation, const std::string& key,
                                 std::string_view value) {
  WriteOptions options;
  LiveData::Piece piece = {value.size(), internal::kNever};
  if (Below(100) < mix_.expiring_percent) {
    options.time_to_live = setup_.run_time * static_cast<int>(mix_.life_percent) / 100;
    piece.deadline = setup_.clock->WallNow() + *options.time_to_live;
  }
  bytes_put_ += key.size() + value.size();
  if (operation == Operation::kMerge) {
    live_.Append(key, piece);
    return family_.Merge(key, value, options);
  }
  live_.Put(key, piece);
  return family_.Put(key, value, options);
}

absl::Status FamilyDriver::Delete(const std::string& key) {
  bytes_put_ += key.size();
  live_.Delete(key);
  return family_.Delete(key);
}

absl::Status FamilyDriver::DeleteRange(const std::string& begin, const std::string& end) {
  bytes_put_ += begin.size() + end.size();
  live_.DeleteRange(begin, end);
  return family_.DeleteRange(begin, end);
}

absl::Status FamilyDriver::DeleteKeysFrom(const std::string& begin, uint64_t count) {
  std::string last = begin;
  for (auto key = live_.keys().lower_bound(begin); key != live_.keys().end() && count-- > 0; ++key)
    last = key->first;
  return DeleteRange(begin, last + "!");
}

absl::Status FamilyDriver::Pop() {
  const std::string prefix = PrefixOf(Below(mix_.streams));
  Iterator iterator = family_.NewIterator({.prefix = prefix});
  mix_.pops_last ? iterator.SeekToLast() : iterator.SeekToFirst();
  ++seeks_;
  for (uint64_t popped = 1;; ++popped) {
    std::optional<std::string> key =
        mix_.pops_last ? live_.LastBefore(prefix + "~") : live_.FirstFrom(prefix);
    if (key.has_value() && !key->starts_with(prefix)) key.reset();
    SIFTDB_RETURN_IF_ERROR(Expect(iterator, key));
    if (!key.has_value()) return absl::OkStatus();
    SIFTDB_RETURN_IF_ERROR(Delete(*key));
    ++popped_keys_;
    if (popped == mix_.burst_keys) return absl::OkStatus();
    mix_.pops_last ? iterator.Prev() : iterator.Next();
  }
}

absl::Status FamilyDriver::Seek() {
  const std::string key = AnyKey();
  Iterator iterator = family_.NewIterator();
  iterator.Seek(key);
  ++seeks_;
  return Expect(iterator, live_.FirstFrom(key));
}

absl::Status FamilyDriver::Ingest() {
  std::set<std::string> keys;
  for (uint64_t i = 0; i < mix_.burst_keys; ++i) keys.insert(NextKey());
  SIFTDB_ASSIGN_OR_RETURN(TableWriter table,
                          TableWriter::Create("/load/table", {.file_system = setup_.files}));
  for (const std::string& key : keys) {
    const std::string_view value = NextValue();
    bytes_put_ += key.size() + value.size();
    live_.Put(key, {value.size(), internal::kNever});
    SIFTDB_RETURN_IF_ERROR(table.Put(key, value));
  }
  SIFTDB_RETURN_IF_ERROR(table.Finish());
  SIFTDB_RETURN_IF_ERROR(family_.Ingest({"/load/table"}));
  SIFTDB_ASSIGN_OR_RETURN(const auto directory,
                          internal::FileSystem::Of(setup_.files.get()).OpenDirectory("/load"));
  return directory->Remove("table");
}

absl::Status FamilyDriver::RunPurge() {
  if (mix_.purge == Purge::kNone) return absl::OkStatus();
  std::vector<std::string> keys;
  for (const auto& [key, pieces] : live_.keys()) keys.push_back(key);
  const uint64_t stride = mix_.purge == Purge::kDeleteRanges ? mix_.burst_keys : 1;
  for (size_t i = 0; i < keys.size(); i += stride) {
    if (Below(100) >= mix_.purge_percent) continue;
    if (mix_.purge == Purge::kDeleteRanges) {
      SIFTDB_RETURN_IF_ERROR(DeleteKeysFrom(keys[i], stride));
    } else if (mix_.purge == Purge::kShrinkValues) {
      SIFTDB_RETURN_IF_ERROR(Write(Operation::kPut, keys[i], NextValue().substr(0, 16)));
    } else if (mix_.purge == Purge::kDeleteScattered ||
               live_.ValueBytes(keys[i]) > mix_.value_bytes) {
      SIFTDB_RETURN_IF_ERROR(Delete(keys[i]));
    }
  }
  return absl::OkStatus();
}

void FamilyDriver::Expire() {
  if (mix_.expiring_percent > 0) live_.Expire(setup_.clock->WallNow());
}

absl::Status FamilyDriver::Verify() {
  Iterator iterator = family_.NewIterator();
  iterator.SeekToFirst();
  for (const auto& [key, pieces] : live_.keys()) {
    SIFTDB_RETURN_IF_ERROR(Expect(iterator, key));
    if (iterator.value().size() != live_.ValueBytes(key))
      return absl::DataLossError(absl::StrCat("the value of ", key, " has the wrong size"));
    iterator.Next();
  }
  return Expect(iterator, std::nullopt);
}

}  // namespace siftdb::test
