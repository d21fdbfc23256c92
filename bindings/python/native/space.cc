#include "bindings/python/native/space.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bindings/python/native/control.h"
#include "bindings/python/native/cursor.h"
#include "bindings/python/native/keys.h"
#include "bindings/python/native/module.h"
#include "bindings/python/native/options.h"

namespace siftdb::python {
namespace {

nb::bytes ContainsMany(const Space& space, const Keys& keys) {
  return ToFlags(space.Read([&](Family& family, const ReadOptions& at) {
    return family.MultiContains(keys.views(), at);
  }));
}

nb::list GetMany(const Space& space, const Keys& keys) {
  const auto values = space.Read(
      [&](Family& family, const ReadOptions& at) { return family.MultiGet(keys.views(), at); });
  nb::list list;
  for (const std::optional<std::string>& value : values) list.append(ToBytesOrNone(value));
  return list;
}

std::optional<uint64_t> GetSize(const Space& space, nb::handle key_object) {
  const Bytes key(key_object, "key");
  return space.Read(
      [&](Family& family, const ReadOptions& at) { return IfFound(family.GetSize(*key, at)); });
}

nb::object GetPart(const Space& space, nb::handle key_object, uint64_t offset, uint64_t size) {
  const Bytes key(key_object, "key");
  return ToBytesOrNone(space.Read([&](Family& family, const ReadOptions& at) {
    return IfFound(family.GetPart(*key, offset, size, at));
  }));
}

Cursor NewCursor(const Space& space, ReadOptions range, Cursor::Yield yield, bool reverse) {
  Iterator iterator = space.Read([&](Family& family, const ReadOptions& at) {
    range.snapshot = at.snapshot;
    return absl::StatusOr<Iterator>(family.NewIterator(range));
  });
  return {space.session(), std::move(iterator), yield, reverse};
}

// Appends to `flags` and returns nothing, so that no Ctrl-C can come between the commit and that.
void PutManyIfAbsent(const Space& space, const Keys& keys, const Keys& values,
                     const WriteOptions& options, const nb::bytearray& flags) {
  flags.attr("extend")(ToFlags(space.Write([&](Family& family) {
    return family.MultiPutIfAbsent(keys.views(), values.views(), options);
  })));
}

void Delete(const Space& space, nb::handle key_object, const WriteOptions& options) {
  const Bytes key(key_object, "key");
  space.Write([&](Family& family) { return family.Delete(*key, options); });
}

void DeleteRange(const Space& space, nb::handle start_object, nb::handle stop_object,
                 const WriteOptions& options) {
  const Bytes start(start_object, "bound");
  const Bytes stop(stop_object, "bound");
  space.Write([&](Family& family) { return family.DeleteRange(*start, *stop, options); });
}

void Merge(const Space& space, nb::handle key_object, nb::handle operand_object,
           const WriteOptions& options) {
  const Bytes key(key_object, "key");
  const Bytes operand(operand_object, "merge operand");
  space.Write([&](Family& family) { return family.Merge(*key, *operand, options); });
}

// `None` stands for no value, on either side.
bool CompareAndSwap(const Space& space, nb::handle key_object, nb::handle expected_object,
                    nb::handle value_object, const WriteOptions& options) {
  if (expected_object.is_none() && value_object.is_none()) return !space.Contains(key_object);
  const Bytes key(key_object, "key");
  const std::optional<std::string> expected = OptionalBytes(expected_object, "value");
  const std::optional<std::string> value = OptionalBytes(value_object, "value");
  return space.Write([&](Family& family) {
    return value.has_value() ? family.CompareAndSwap(*key, expected, *value, options)
                             : family.CompareAndDelete(*key, *expected, options);
  });
}

void Ingest(const Space& space, const nb::list& path_objects, bool link) {
  std::vector<std::filesystem::path> paths;
  for (const nb::handle path : path_objects) paths.emplace_back(*Bytes(path, "path"));
  space.Write([&](Family& family) { return family.Ingest(paths, {.link = link}); });
}

void Compact(const Space& space, const ReadOptions& range, Control& control) {
  space.Write([&](Family& family) {
    return family.Compact(range.lower_bound, range.upper_bound, control.Listener());
  });
}

nb::tuple ApproximateSize(const Space& space, const ReadOptions& range) {
  const RangeSize size = space.Write(
      [&](Family& family) { return family.ApproximateSize(range.lower_bound, range.upper_bound); });
  return nb::make_tuple(size.bytes, size.keys);
}

void RebuildFilters(const Space& space, const nb::dict& given) {
  const FilterOptions filter = ReadFamilyOptions(given).filter;
  space.Write([&](Family& family) { return family.RebuildFilters(filter); });
}

void Flush(const Space& space) {
  space.Write([](Family& family) { return family.Flush(); });
}

uint64_t SnapshotSequence(const Space& space) {
  space.CheckUsable();
  return static_cast<uint64_t>(space.HoldSnapshot()->sequence());
}

}  // namespace

void Space::CheckUsable() const {
  session_->CheckUsable();
  if (snapshot_ != nullptr) HoldSnapshot();
}

void Space::CheckSibling(const Space& other) const {
  CheckUsable();
  if (other.session_ != session_) Raise("InvalidArgumentError", "the family is another database's");
}

Space Space::Freeze() const {
  Space frozen = *this;
  frozen.snapshot_ = std::make_shared<Owned<Snapshot>>(
      OwnValue(session_->Ask([&] { return session_->db().GetSnapshot(); })));
  return frozen;
}

Space Space::Beside(const Space& other) const {
  CheckSibling(other);
  Space beside = other;
  beside.snapshot_ = snapshot_;
  return beside;
}

Owned<Snapshot> Space::HoldSnapshot() const {
  if (*snapshot_ == nullptr) Raise("ClosedError", "the snapshot is closed");
  return *snapshot_;
}

nb::object Space::Get(nb::handle key_object) const {
  const Bytes key(key_object, "key");
  std::string value;
  const bool found = Read([&](Family& family, const ReadOptions& at) -> absl::StatusOr<bool> {
    absl::Status status = family.Get(*key, &value, at);
    if (status.ok() || status.code() == absl::StatusCode::kNotFound) return status.ok();
    return status;
  });
  return found ? nb::object(ToBytes(value)) : nb::object();
}

void BindSpace(nb::module_& module) {
  nb::class_<Space>(module, "Space")
      .def("check_usable", &Space::CheckUsable)
      .def("name", [](const Space& space) { return ToText(space.family().name()); })
      .def("freeze", &Space::Freeze)
      .def("beside", &Space::Beside)
      .def("release", &Space::Release)
      .def("sequence", SnapshotSequence)
      .def("contains_many", ContainsMany)
      .def("get_many", GetMany)
      .def("get_size", GetSize, kAny)
      .def("get_part", GetPart, kAny, kAny, kAny)
      .def("cursor", NewCursor)
      .def("put", &Space::Put, kAny, kAny, kAny)
      .def("put_if_absent", &Space::PutIfAbsent, kAny, kAny, kAny)
      .def("put_many_if_absent", PutManyIfAbsent)
      .def("delete", Delete, kAny, kAny)
      .def("delete_range", DeleteRange, kAny, kAny, kAny)
      .def("merge", Merge, kAny, kAny, kAny)
      .def("compare_and_swap", CompareAndSwap, kAny, kAny, kAny, kAny)
      .def("ingest", Ingest)
      .def("compact", Compact)
      .def("flush", Flush)
      .def("approximate_size", ApproximateSize)
      .def("rebuild_filters", RebuildFilters);
}

}  // namespace siftdb::python
