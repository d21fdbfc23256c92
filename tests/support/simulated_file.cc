#include "tests/support/simulated_file.h"

#include <algorithm>
#include <array>
#include <utility>

namespace siftdb::test {

Luck::Luck(std::optional<uint64_t> seed) {
  if (seed) random_.emplace(*seed);
}

double Luck::DrawOdds() {
  static constexpr std::array kOdds = {0.0, 0.5, 0.5, 0.9, 1.0};
  return kOdds[UpTo(kOdds.size() - 1)];
}

bool Luck::Survives(double odds) { return static_cast<double>(UpTo(999)) < odds * 1000; }

size_t Luck::UpTo(size_t limit) { return random_ ? (*random_)() % (limit + 1) : 0; }

SimulatedFile::SimulatedFile(std::string contents)
    : contents_(std::move(contents)), written_bytes_(contents_.size()) {
  Sync();
}

void SimulatedFile::Append(std::string_view bytes) {
  contents_.replace(written_bytes_, bytes.size(), bytes);
  written_bytes_ += bytes.size();
}

void SimulatedFile::Reserve(size_t size_bytes) {
  contents_.resize(std::max(contents_.size(), size_bytes));
}

void SimulatedFile::Trim() { contents_.resize(written_bytes_); }

void SimulatedFile::Rewrite() { is_rewritten_ = true; }

void SimulatedFile::SyncUpTo(size_t written_bytes) {
  if (std::exchange(is_rewritten_, false)) abandoned_.clear();
  clean_bytes_ = std::max(clean_bytes_, written_bytes);
  durable_size_ =
      written_bytes == written_bytes_ ? contents_.size() : std::max(durable_size_, written_bytes);
}

void SimulatedFile::FailSync() {
  is_rewritten_ = false;
  abandoned_.push_back({clean_bytes_, written_bytes_});
  clean_bytes_ = written_bytes_;
}

SimulatedFile SimulatedFile::AfterPowerLoss(Luck& luck) const {
  const double odds = luck.DrawOdds();
  // Some file systems show what a lost sector held before it was given to this file.
  const char filler = luck.UpTo(3) == 3 ? '\xa5' : '\0';

  std::string image = contents_;
  std::vector<Range> unsynced = abandoned_;
  unsynced.push_back({clean_bytes_, written_bytes_});
  for (auto [begin, end] : unsynced) {
    while (begin < end) {
      const size_t length = std::min(end - begin, kSectorBytes - begin % kSectorBytes);
      if (!luck.Survives(odds)) image.replace(begin, length, length, filler);
      begin += length;
    }
  }

  const size_t shortest = std::min(durable_size_, contents_.size());
  const size_t longest = std::max(durable_size_, contents_.size());
  const std::array sizes = {durable_size_, contents_.size(), contents_.size(),
                            shortest + luck.UpTo(longest - shortest)};
  image.resize(sizes[luck.UpTo(sizes.size() - 1)]);
  return SimulatedFile(std::move(image));
}

}  // namespace siftdb::test
