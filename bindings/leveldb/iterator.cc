#include "bindings/leveldb/iterator.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "bindings/leveldb/status.h"

namespace siftdb::drop_in {
namespace {

class IteratorAdapter final : public leveldb::Iterator {
 public:
  // With no iterator it has no keys, and only a status.
  IteratorAdapter(std::optional<siftdb::Iterator> iterator, leveldb::Status failure)
      : iterator_(std::move(iterator)), failure_(std::move(failure)) {}

  bool Valid() const override { return IsUsable() && iterator_->Valid(); }
  void SeekToFirst() override {
    Use([&] { iterator_->SeekToFirst(); });
  }
  void SeekToLast() override {
    Use([&] { iterator_->SeekToLast(); });
  }
  void Next() override {
    Use([&] { iterator_->Next(); });
  }
  void Prev() override {
    Use([&] { iterator_->Prev(); });
  }

  // Copied, since `target` may be this iterator's own key.
  void Seek(const leveldb::Slice& target) override {
    Use([&] { iterator_->Seek(target_.assign(ToView(target))); });
  }

  leveldb::Slice key() const override { return ToSlice(IsUsable() ? iterator_->key() : ""); }

  leveldb::Slice value() const override { return ToSlice(value_); }

  leveldb::Status status() const override {
    return IsUsable() ? ToLevelDb(iterator_->status()) : failure_;
  }

 private:
  bool IsUsable() const { return iterator_.has_value() && failure_.ok(); }

  // Also reads the value: LevelDB's `value` cannot fail, and threads may call it side by side.
  // Nothing is known of an iterator that has thrown, so it is not used again.
  template <typename Call>
  void Use(Call call) {
    if (!IsUsable()) return;
    value_ = {};
    leveldb::Status outcome = Guarded([&] {
      call();
      value_ = iterator_->value();
      return leveldb::Status();
    });
    if (!outcome.ok()) failure_ = std::move(outcome);
  }

  std::optional<siftdb::Iterator> iterator_;
  leveldb::Status failure_;
  std::string_view value_;
  std::string target_;
};

}  // namespace

leveldb::Iterator* NewAdapter(Iterator iterator) {
  return new IteratorAdapter(std::move(iterator), {});
}

}  // namespace siftdb::drop_in

namespace leveldb {

Iterator::Iterator() : cleanup_head_{} {}

Iterator::~Iterator() {
  if (!cleanup_head_.IsEmpty()) cleanup_head_.Run();
  while (const std::unique_ptr<CleanupNode> node{cleanup_head_.next}) {
    cleanup_head_.next = node->next;
    node->Run();
  }
}

void Iterator::RegisterCleanup(CleanupFunction function, void* arg1, void* arg2) {
  const CleanupNode node{function, arg1, arg2, cleanup_head_.next};
  if (cleanup_head_.IsEmpty()) {
    cleanup_head_ = node;
  } else {
    cleanup_head_.next = new CleanupNode(node);
  }
}

Iterator* NewEmptyIterator() { return NewErrorIterator({}); }

Iterator* NewErrorIterator(const Status& status) {
  return new siftdb::drop_in::IteratorAdapter(std::nullopt, status);
}

}  // namespace leveldb
