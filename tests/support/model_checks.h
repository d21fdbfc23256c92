// Compares what a key space answers with a `std::map` of what it should hold.
//
// A wrong answer is an `Internal` error that names the call and the key. These use no test
// framework, so child processes and the soak program share them.

#ifndef SIFTDB_TESTS_SUPPORT_MODEL_CHECKS_H_
#define SIFTDB_TESTS_SUPPORT_MODEL_CHECKS_H_

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "siftdb/db.h"

namespace siftdb::test {

using Model = std::map<std::string, std::string, std::less<>>;

// `Get` in both forms, `GetPinned`, `Contains` and `MayContain`.
absl::Status CheckLookup(KeySpace& space, const Model& model, std::string_view key,
                         const ReadOptions& options = {});

// `MultiGet` in both forms, and `MultiContains`.
absl::Status CheckMultiGet(KeySpace& space, const Model& model, std::span<const std::string> keys,
                           const ReadOptions& options = {});

// A `Scan` that stops after `limit` entries, which is at least one.
absl::Status CheckScan(KeySpace& space, const Model& model, const ReadOptions& options,
                       size_t limit);

// Every entry: forwards, backwards, and by its key.
absl::Status CheckContents(KeySpace& space, const Model& model, const ReadOptions& options = {});

// An iterator that checks where each move leaves it. `model` must outlive it, unchanged.
class CheckedIterator {
 public:
  CheckedIterator(Iterator iterator, const Model& model, const ReadOptions& options);
  CheckedIterator(KeySpace& space, const Model& model, const ReadOptions& options)
      : CheckedIterator(space.NewIterator(options), model, options) {}

  absl::Status Seek(std::string_view key);
  absl::Status SeekForPrev(std::string_view key);
  absl::Status SeekToFirst();
  absl::Status SeekToLast();
  absl::Status Next();
  absl::Status Prev();

  bool Valid() const { return position_ >= 0 && position_ < std::ssize(entries_); }

 private:
  absl::Status ExpectAt(std::ptrdiff_t position, std::string_view move, std::string_view from);

  Iterator iterator_;
  std::string bounds_;                             // for messages
  std::vector<const Model::value_type*> entries_;  // those within the bounds
  std::ptrdiff_t position_ = -1;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MODEL_CHECKS_H_
