#include "bindings/python/native/cursor.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "bindings/python/native/bytes.h"
#include "bindings/python/native/module.h"

namespace siftdb::python {
namespace {

constexpr size_t kMostRowsAhead = 4096;
constexpr size_t kMostBytesAhead = size_t{256} << 10;

}  // namespace

Cursor::Cursor(std::shared_ptr<Session> session, Iterator iterator, Yield yield, bool reverse,
               Turn turn)
    : session_(std::move(session)),
      turn_(std::move(turn)),
      iterator_(OwnValue(std::move(iterator), turn_)),
      yield_(yield),
      reverse_(reverse) {}

nb::object Cursor::Next() {
  if (!Refill()) {
    PyErr_SetNone(PyExc_StopIteration);
    return {};
  }
  nb::bytes first = TakeField();
  if (yield_ != Yield::kItems) return first;
  return nb::make_tuple(first, TakeField());
}

size_t Cursor::Count() {
  size_t fields = 0;
  while (Refill()) fields += field_ends_.size() - std::exchange(next_field_, field_ends_.size());
  return yield_ == Yield::kItems ? fields / 2 : fields;
}

bool Cursor::Refill() {
  for (;;) {
    session_->CheckUsable();
    if (is_reading_) Raise("StateError", "the iterator is being advanced by another thread");
    if (next_field_ < field_ends_.size()) return true;
    if (end_.has_value()) break;
    {
      is_reading_ = true;
      const absl::Cleanup done = [this] { is_reading_ = false; };
      WithoutGil([this] { ReadAhead(); });
    }
    // Nothing else would notice Ctrl-C while a built-in such as `list` takes the rows.
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  iterator_.reset();  // so that a finished iterator keeps no old data on the disk
  Unwrap(*end_);
  return false;
}

void Cursor::ReadAhead() {
  const auto lock = turn_ != nullptr ? std::unique_lock(*turn_) : std::unique_lock<std::mutex>();
  Iterator& iterator = *iterator_;
  const auto append = [this](std::string_view field) {
    fields_.append(field);
    field_ends_.push_back(fields_.size());
  };
  fields_.clear();
  field_ends_.clear();
  next_field_ = 0;
  const bool is_first = rows_to_read_ == 0;
  // A transaction conflicts on every key that it passes, so it reads none that nobody has asked
  // for.
  rows_to_read_ = is_first || turn_ != nullptr ? 1 : std::min(2 * rows_to_read_, kMostRowsAhead);

  for (size_t row = 0; row < rows_to_read_ && fields_.size() < kMostBytesAhead; ++row) {
    if (is_first) {
      reverse_ ? iterator.SeekToLast() : iterator.SeekToFirst();
    } else {
      reverse_ ? iterator.Prev() : iterator.Next();
    }
    // Reading a large value can fail, and so comes before `Valid`.
    const std::string_view value = yield_ == Yield::kKeys ? "" : iterator.value();
    if (!iterator.Valid()) {
      end_ = iterator.status();
      return;
    }
    if (yield_ != Yield::kValues) append(iterator.key());
    if (yield_ != Yield::kKeys) append(value);
  }
}

nb::bytes Cursor::TakeField() {
  const size_t start = next_field_ == 0 ? 0 : field_ends_[next_field_ - 1];
  return ToBytes(std::string_view(fields_).substr(start, field_ends_[next_field_++] - start));
}

void BindCursor(nb::module_& module) {
  nb::enum_<Cursor::Yield>(module, "Yield")
      .value("KEYS", Cursor::Yield::kKeys)
      .value("VALUES", Cursor::Yield::kValues)
      .value("ITEMS", Cursor::Yield::kItems);
  nb::class_<Cursor>(module, "Cursor")
      .def("__iter__", [](nb::object self) { return self; })
      .def("__next__", &Cursor::Next)
      .def("count", &Cursor::Count);
}

}  // namespace siftdb::python
