// One file of a `SimulatedFileSystem`: the bytes that reads see, and which of them a power loss
// may take. A plain value.

#ifndef SIFTDB_TESTS_SUPPORT_SIMULATED_FILE_H_
#define SIFTDB_TESTS_SUPPORT_SIMULATED_FILE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace siftdb::test {

// The chance in one power loss. Without a seed, nothing unsynced survives.
class Luck {
 public:
  explicit Luck(std::optional<uint64_t> seed);

  // The chance that each piece of one file or directory survives. Drawn anew for each, since with
  // a fixed chance a long tail would never survive whole, or vanish whole.
  double DrawOdds();
  bool Survives(double odds);
  // From 0 to `limit`, inclusive.
  size_t UpTo(size_t limit);

 private:
  std::optional<std::mt19937_64> random_;
};

class SimulatedFile {
 public:
  static constexpr size_t kSectorBytes = 512;

  SimulatedFile() = default;
  // All of it is durable.
  explicit SimulatedFile(std::string contents);

  const std::string& contents() const { return contents_; }
  // Where the next append goes. The rest of the contents is reserved space, which reads as zeros.
  size_t written_bytes() const { return written_bytes_; }

  void Append(std::string_view bytes);
  void Reserve(size_t size_bytes);
  void Trim();
  void Sync() { SyncUpTo(written_bytes_); }
  // For a sync that started when only so much had been written.
  void SyncUpTo(size_t written_bytes);
  // As Linux does, counts the unsynced bytes as written out, so that no later sync saves them.
  void FailSync();
  // Writes what those have left out again, so that the next sync does save it.
  void Rewrite();

  // Unsynced sectors survive independently of each other and of the size.
  SimulatedFile AfterPowerLoss(Luck& luck) const;

 private:
  struct Range {
    size_t begin;
    size_t end;
  };

  std::string contents_;
  size_t written_bytes_ = 0;
  size_t clean_bytes_ = 0;  // a sync has been through these, with or without success
  size_t durable_size_ = 0;
  std::vector<Range> abandoned_;
  bool is_rewritten_ = false;  // since the last sync
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_SIMULATED_FILE_H_
