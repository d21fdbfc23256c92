// Table files, away from any database.

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/python/native/bytes.h"
#include "bindings/python/native/errors.h"
#include "bindings/python/native/module.h"
#include "bindings/python/native/options.h"
#include "bindings/python/native/space.h"
#include "siftdb/table_file.h"

namespace siftdb::python {
namespace {

// A reader or writer that any thread may use or close.
template <typename Table>
class OpenFile {
 public:
  explicit OpenFile(Table&& table) : table_(OwnValue(std::move(table))) {}

  template <typename Call>
  auto Use(Call call) const {
    if (!home_.is_current()) Raise("ForkError", "the table was opened before this process forked");
    const Owned<Table> held = table_;
    if (held == nullptr) Raise("ClosedError", "the table is closed");
    return Unwrap(WithoutGil([&] {
      // Only a writer is for one thread at a time.
      std::unique_lock lock(*turn_, std::defer_lock);
      if (std::is_same_v<Table, TableWriter>) lock.lock();
      return call(*held);
    }));
  }

  void Close() { table_.reset(); }

 private:
  HomeProcess home_;
  Turn turn_ = std::make_shared<std::mutex>();
  Owned<Table> table_;
};

using Writer = OpenFile<TableWriter>;
using Reader = OpenFile<TableReader>;

Writer CreateTable(const nb::bytes& path_object, const nb::dict& given) {
  const Bytes path(path_object, "path");
  const FamilyOptions family = ReadFamilyOptions(given);
  const TableOptions options = {.filter = family.filter, .compression = family.compression};
  return Writer(Unwrap(WithoutGil([&] { return TableWriter::Create(*path, options); })));
}

void PutInTable(const Writer& writer, nb::handle key_object, nb::handle value_object) {
  const Bytes key(key_object, "key");
  const Bytes value(value_object, "value");
  writer.Use([&](TableWriter& table) { return table.Put(*key, *value); });
}

void DeleteInTable(const Writer& writer, nb::handle key_object) {
  const Bytes key(key_object, "key");
  writer.Use([&](TableWriter& table) { return table.Delete(*key); });
}

uint64_t TableSize(const Writer& writer) {
  return writer.Use(
      [](TableWriter& table) { return absl::StatusOr<uint64_t>(table.size_bytes()); });
}

void FinishTable(const Writer& writer) {
  writer.Use([](TableWriter& table) { return table.Finish(); });
}

Reader OpenTable(const nb::bytes& path_object) {
  const Bytes path(path_object, "path");
  return Reader(Unwrap(WithoutGil([&] { return TableReader::Open(*path); })));
}

nb::object GetFromTable(const Reader& reader, nb::handle key_object) {
  const Bytes key(key_object, "key");
  return ToBytesOrNone(reader.Use([&](TableReader& table) { return IfFound(table.Get(*key)); }));
}

// The first items in `range`: about a megabyte of them, and at least one unless there is none.
nb::list FirstItems(const Reader& reader, const ReadOptions& range) {
  std::vector<std::pair<std::string, std::string>> items;
  size_t bytes = 0;
  reader.Use([&](TableReader& table) {
    return table.Scan(range, [&](std::string_view key, std::string_view value) {
      bytes += 2 * sizeof(std::string) + key.size() + value.size();
      items.emplace_back(key, value);
      return bytes < (1 << 20);
    });
  });
  nb::list list;
  for (const auto& [key, value] : items) list.append(nb::make_tuple(ToBytes(key), ToBytes(value)));
  return list;
}

}  // namespace

void BindTables(nb::module_& module) {
  nb::class_<Writer>(module, "TableWriter")
      .def_static("create", CreateTable)
      .def("put", PutInTable, kAny, kAny)
      .def("delete", DeleteInTable, kAny)
      .def("size_bytes", TableSize)
      .def("finish", FinishTable)
      .def("close", &Writer::Close);
  nb::class_<Reader>(module, "TableReader")
      .def_static("open", OpenTable)
      .def("get", GetFromTable, kAny)
      .def("first_items", FirstItems)
      .def("close", &Reader::Close);
}

}  // namespace siftdb::python
