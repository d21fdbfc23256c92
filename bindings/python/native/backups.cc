// A directory of backups. Each is described by a tuple, for siftdb/backups.py to name.

#include <cstdint>
#include <optional>

#include "bindings/python/native/bytes.h"
#include "bindings/python/native/control.h"
#include "bindings/python/native/errors.h"
#include "bindings/python/native/module.h"
#include "bindings/python/native/session.h"
#include "siftdb/backup.h"

namespace siftdb::python {
namespace {

nb::tuple ToTuple(const BackupInfo& info) {
  return nb::make_tuple(static_cast<uint64_t>(info.id), info.time.time_since_epoch().count(),
                        static_cast<uint64_t>(info.sequence), info.files, info.size_bytes,
                        info.copied_bytes, ToException(info.damage));
}

std::optional<BackupId> ToId(std::optional<uint64_t> id) {
  return id.has_value() ? std::optional(BackupId{*id}) : std::nullopt;
}

Backups BackupsAt(const nb::bytes& directory) { return Backups(*Bytes(directory, "path")); }

nb::tuple AddBackup(const Database& database, const nb::bytes& directory_object, Control& control) {
  const Bytes directory(directory_object, "path");
  return ToTuple(database.session->Run(
      [&] { return database.session->db().Backup(*directory, control.Listener()); }));
}

nb::list ListBackups(const Backups& backups) {
  nb::list list;
  for (const BackupInfo& info : Unwrap(WithoutGil([&] { return backups.List(); }))) {
    list.append(ToTuple(info));
  }
  return list;
}

void Verify(const Backups& backups, std::optional<uint64_t> id, Control& control) {
  Unwrap(WithoutGil([&] { return backups.Verify(ToId(id), control.Listener()); }));
}

nb::tuple Restore(const Backups& backups, const nb::bytes& path_object, std::optional<uint64_t> id,
                  Control& control) {
  const Bytes path(path_object, "path");
  return ToTuple(
      Unwrap(WithoutGil([&] { return backups.Restore(*path, ToId(id), control.Listener()); })));
}

void Prune(const Backups& backups, size_t keep) {
  Unwrap(WithoutGil([&] { return backups.Prune(keep); }));
}

}  // namespace

void BindBackups(nb::module_& module) {
  nb::class_<Backups>(module, "Backups")
      .def_static("at", BackupsAt)
      .def_static("add", AddBackup)
      .def("infos", ListBackups)
      .def("verify", Verify, kAny, kAny)
      .def("restore", Restore, kAny, kAny, kAny)
      .def("prune", Prune);
}

}  // namespace siftdb::python
