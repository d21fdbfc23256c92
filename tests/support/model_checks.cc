#include "tests/support/model_checks.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

using MaybeBytes = std::optional<std::string_view>;

std::string ShowBytes(MaybeBytes bytes) {
  if (!bytes) return "nothing";
  const auto escape = [](std::string_view part) {
    return absl::CHexEscape(internal::ToAbsl(part));
  };
  if (bytes->size() <= 48) return absl::StrCat("\"", escape(*bytes), "\"");
  return absl::StrCat("\"", escape(bytes->substr(0, 16)), "...",
                      escape(bytes->substr(bytes->size() - 16)), "\" (", bytes->size(), " bytes)");
}

std::string ShowBounds(const ReadOptions& options) {
  return absl::StrCat(", with lower bound ", ShowBytes(options.lower_bound), ", upper bound ",
                      ShowBytes(options.upper_bound), " and prefix ", ShowBytes(options.prefix));
}

absl::Status ExpectAnswer(std::string_view call, std::string_view key, MaybeBytes got,
                          MaybeBytes wanted, std::string_view context = "") {
  if (got == wanted) return absl::OkStatus();
  return absl::InternalError(absl::StrCat(internal::ToAbsl(call), " at ", ShowBytes(key), " gave ",
                                          ShowBytes(got), ", not ", ShowBytes(wanted),
                                          internal::ToAbsl(context)));
}

MaybeBytes ValueIn(const Model& model, std::string_view key) {
  const auto entry = model.find(key);
  return entry == model.end() ? MaybeBytes() : entry->second;
}

std::vector<const Model::value_type*> EntriesWithin(const Model& model,
                                                    const ReadOptions& options) {
  std::vector<const Model::value_type*> entries;
  auto entry = model.lower_bound(std::max(options.lower_bound.value_or(""), options.prefix));
  for (; entry != model.end() && entry->first.starts_with(options.prefix); ++entry) {
    if (options.upper_bound && entry->first >= *options.upper_bound) break;
    entries.push_back(&*entry);
  }
  return entries;
}

std::string_view KeyOfEntry(const Model::value_type* entry) { return entry->first; }

absl::Status CheckGet(KeySpace& space, std::string_view key, MaybeBytes wanted,
                      const ReadOptions& options) {
  const absl::StatusOr<std::string> value = space.Get(key, options);
  if (!value.ok() && !absl::IsNotFound(value.status())) return value.status();
  if (wanted && options.snapshot == nullptr && !space.MayContain(key)) {
    return ExpectAnswer("MayContain", key, "false", "true");
  }
  return ExpectAnswer("Get", key, value.ok() ? *value : MaybeBytes(), wanted);
}

}  // namespace

absl::Status CheckLookup(KeySpace& space, const Model& model, std::string_view key,
                         const ReadOptions& options) {
  const MaybeBytes wanted = ValueIn(model, key);
  SIFTDB_RETURN_IF_ERROR(CheckGet(space, key, wanted, options));

  std::string value = "as it was";
  absl::Status status = space.Get(key, &value, options);
  if (!status.ok() && !absl::IsNotFound(status)) return status;
  if (status.ok() != wanted.has_value()) {
    return ExpectAnswer("Get into a string", key, status.ToString(), wanted);
  }
  SIFTDB_RETURN_IF_ERROR(
      ExpectAnswer("Get into a string", key, value, wanted.value_or("as it was")));

  const absl::StatusOr<PinnedValue> pinned = space.GetPinned(key, options);
  if (!pinned.ok() && !absl::IsNotFound(pinned.status())) return pinned.status();
  SIFTDB_RETURN_IF_ERROR(
      ExpectAnswer("GetPinned", key, pinned.ok() ? pinned->value() : MaybeBytes(), wanted));

  const size_t third = wanted.value_or("").size() / 3;
  const absl::StatusOr<std::string> part = space.GetPart(key, third, third, options);
  const absl::StatusOr<uint64_t> size = space.GetSize(key, options);
  for (const absl::Status& outcome : {part.status(), size.status()}) {
    if (!outcome.ok() && !absl::IsNotFound(outcome)) return outcome;
  }
  SIFTDB_RETURN_IF_ERROR(ExpectAnswer("GetPart", key, part.ok() ? *part : MaybeBytes(),
                                      wanted ? wanted->substr(third, third) : wanted));
  SIFTDB_RETURN_IF_ERROR(ExpectAnswer("GetSize", key, size.ok() ? std::to_string(*size) : "none",
                                      wanted ? std::to_string(wanted->size()) : "none"));

  SIFTDB_ASSIGN_OR_RETURN(const bool present, space.Contains(key, options));
  return ExpectAnswer("Contains", key, present ? "true" : "false", wanted ? "true" : "false");
}

absl::Status CheckMultiGet(KeySpace& space, const Model& model, std::span<const std::string> keys,
                           const ReadOptions& options) {
  const std::vector<std::string_view> views(keys.begin(), keys.end());
  SIFTDB_ASSIGN_OR_RETURN(const auto returned, space.MultiGet(views, options));
  if (returned.size() != keys.size()) return absl::InternalError("MultiGet miscounted its keys");

  std::vector<std::optional<std::string>> visited(keys.size());
  const auto found = [&](size_t index, std::string_view value) {
    visited.at(index) = visited.at(index) ? "a second call" : value;
  };
  SIFTDB_RETURN_IF_ERROR(space.MultiGet(views, found, options));
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<bool> present, space.MultiContains(views, options));
  if (present.size() != keys.size())
    return absl::InternalError("MultiContains miscounted its keys");

  for (size_t i = 0; i < keys.size(); ++i) {
    const MaybeBytes wanted = ValueIn(model, keys[i]);
    SIFTDB_RETURN_IF_ERROR(ExpectAnswer("MultiGet", keys[i], returned[i], wanted));
    SIFTDB_RETURN_IF_ERROR(ExpectAnswer("MultiGet's callback", keys[i], visited[i], wanted));
    SIFTDB_RETURN_IF_ERROR(ExpectAnswer("MultiContains", keys[i], present[i] ? "true" : "false",
                                        wanted ? "true" : "false"));
  }
  return absl::OkStatus();
}

absl::Status CheckScan(KeySpace& space, const Model& model, const ReadOptions& options,
                       size_t limit) {
  std::vector<const Model::value_type*> entries = EntriesWithin(model, options);
  entries.resize(std::min(entries.size(), limit));
  const std::string bounds = ShowBounds(options);

  size_t count = 0;
  const auto expect_key = [&](MaybeBytes key) {
    return ExpectAnswer("Scan", count > 0 ? KeyOfEntry(entries[count - 1]) : "", key,
                        count < entries.size() ? entries[count]->first : MaybeBytes(), bounds);
  };
  absl::Status verdict;
  SIFTDB_RETURN_IF_ERROR(space.Scan(options, [&](std::string_view key, std::string_view value) {
    verdict.Update(expect_key(key));
    if (verdict.ok()) verdict = ExpectAnswer("Scan's value", key, value, entries[count++]->second);
    return verdict.ok() && count < limit;
  }));
  return verdict.ok() ? expect_key(std::nullopt) : verdict;
}

absl::Status CheckContents(KeySpace& space, const Model& model, const ReadOptions& options) {
  SIFTDB_RETURN_IF_ERROR(CheckScan(space, model, options, model.size() + 1));
  CheckedIterator iterator(space, model, options);
  SIFTDB_RETURN_IF_ERROR(iterator.SeekToLast());
  while (iterator.Valid()) SIFTDB_RETURN_IF_ERROR(iterator.Prev());
  for (const auto& [key, value] : model)
    SIFTDB_RETURN_IF_ERROR(CheckGet(space, key, value, options));
  return absl::OkStatus();
}

CheckedIterator::CheckedIterator(Iterator iterator, const Model& model, const ReadOptions& options)
    : iterator_(std::move(iterator)),
      bounds_(ShowBounds(options)),
      entries_(EntriesWithin(model, options)) {}

absl::Status CheckedIterator::Seek(std::string_view key) {
  iterator_.Seek(key);
  const auto first = std::ranges::lower_bound(entries_, key, {}, KeyOfEntry);
  return ExpectAt(first - entries_.begin(), "Seek", key);
}

absl::Status CheckedIterator::SeekForPrev(std::string_view key) {
  iterator_.SeekForPrev(key);
  const auto after = std::ranges::upper_bound(entries_, key, {}, KeyOfEntry);
  return ExpectAt(after - entries_.begin() - 1, "SeekForPrev", key);
}

absl::Status CheckedIterator::SeekToFirst() {
  iterator_.SeekToFirst();
  return ExpectAt(0, "SeekToFirst", "");
}

absl::Status CheckedIterator::SeekToLast() {
  iterator_.SeekToLast();
  return ExpectAt(std::ssize(entries_) - 1, "SeekToLast", "");
}

absl::Status CheckedIterator::Next() {
  iterator_.Next();
  if (!Valid()) return ExpectAt(-1, "Next while not valid", "");
  return ExpectAt(position_ + 1, "Next", entries_[position_]->first);
}

absl::Status CheckedIterator::Prev() {
  iterator_.Prev();
  if (!Valid()) return ExpectAt(-1, "Prev while not valid", "");
  return ExpectAt(position_ - 1, "Prev", entries_[position_]->first);
}

absl::Status CheckedIterator::ExpectAt(std::ptrdiff_t position, std::string_view move,
                                       std::string_view from) {
  position_ = position;
  SIFTDB_RETURN_IF_ERROR(iterator_.status());
  SIFTDB_RETURN_IF_ERROR(ExpectAnswer(move, from,
                                      iterator_.Valid() ? iterator_.key() : MaybeBytes(),
                                      Valid() ? entries_[position]->first : MaybeBytes(), bounds_));
  if (Valid() && iterator_.value_size() != entries_[position]->second.size() && iterator_.Valid())
    return ExpectAnswer("value_size", iterator_.key(), "another size", "the value's");
  const std::string_view value = iterator_.value();
  SIFTDB_RETURN_IF_ERROR(iterator_.status());
  return ExpectAnswer("An iterator's value", iterator_.key(), value,
                      Valid() ? std::string_view(entries_[position]->second) : "");
}

}  // namespace siftdb::test
