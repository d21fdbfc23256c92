#include "bindings/python/native/session.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bindings/python/native/bytes.h"
#include "bindings/python/native/control.h"
#include "bindings/python/native/module.h"
#include "bindings/python/native/options.h"
#include "bindings/python/native/space.h"

namespace siftdb::python {
namespace {

// Guarded by the GIL.
std::vector<std::weak_ptr<Session>> sessions;

Database Open(const nb::bytes& path_object, const nb::dict& given) {
  const Bytes path(path_object, "path");
  const Options options = ReadDatabaseOptions(given);
  auto db = Unwrap(WithoutGil([&] { return DB::Open(*path, options); }));
  auto session = std::make_shared<Session>(std::move(db));
  std::erase_if(sessions, [](const std::weak_ptr<Session>& each) { return each.expired(); });
  sessions.push_back(session);
  return {std::move(session)};
}

// An object that a daemon thread refers to is never destroyed, so the exit cannot be left to that.
void CloseAll() {
  absl::Status first_error;
  for (const std::weak_ptr<Session>& each : std::exchange(sessions, {})) {
    if (const std::shared_ptr<Session> session = each.lock()) first_error.Update(session->Close());
  }
  MarkExiting();
  Unwrap(first_error);
}

// Makes a Python method of a call that takes nothing and returns a status.
auto Method(absl::Status (DB::*call)()) {
  return [call](const Database& self) {
    self.session->Run([&] { return (self.session->db().*call)(); });
  };
}

// The same for a call that takes a path or a name. `call` runs without the GIL.
template <typename Call>
auto MethodOfBytes(Call call) {
  return [call](const Database& self, const nb::bytes& object) {
    const Bytes argument(object, "name");
    return self.session->Run([&] { return call(self.session->db(), *argument); });
  };
}

auto FamilyMethod(absl::StatusOr<Family> (DB::*call)(std::string_view, const FamilyOptions&)) {
  return [call](const Database& self, const nb::bytes& name_object, const nb::dict& given) {
    const Bytes name(name_object, "name");
    const FamilyOptions options = ReadFamilyOptions(given);
    DB& db = self.session->db();
    return Space(self.session, self.session->Run([&] { return (db.*call)(*name, options); }));
  };
}

Space DefaultFamily(const Database& self) {
  DB& db = self.session->db();
  return {self.session, self.session->Run([&] { return db.OpenFamily(kDefaultFamily); })};
}

nb::list ListFamilies(const Database& self) {
  const auto names = self.session->Ask([&] { return self.session->db().ListFamilies(); });
  self.session->CheckUsable();  // a database that was closed meanwhile lists none
  nb::list list;
  for (const std::string& name : names) list.append(ToText(name));
  return list;
}

absl::StatusOr<uint64_t> Checkpoint(DB& db, std::string_view path) {
  SequenceNumber sequence{};
  if (absl::Status made = db.Checkpoint(path, &sequence); !made.ok()) return made;
  return static_cast<uint64_t>(sequence);
}

uint64_t LastSequence(const Database& self) {
  return static_cast<uint64_t>(
      self.session->Ask([&] { return self.session->db().LastSequence(); }));
}

uint64_t OldestSequence(const Database& self) {
  return static_cast<uint64_t>(
      self.session->Run([&] { return self.session->db().OldestSequence(); }));
}

void CompactAll(const Database& self, Control& control) {
  self.session->Run([&] { return self.session->db().Compact(control.Listener()); });
}

void DestroyDatabase(const nb::bytes& path_object) {
  const Bytes path(path_object, "path");
  Unwrap(WithoutGil([&] { return DB::Destroy(*path); }));
}

}  // namespace

absl::Status Session::Close() {
  if (!home_.is_current()) return absl::OkStatus();
  if (is_merging) RaiseUnusable();
  is_closed_ = true;
  return WithoutGil([&] { return db_->Close(); });
}

void Session::RaiseUnusable() const {
  if (!home_.is_current()) {
    Raise("ForkError",
          "the database was opened before this process was forked; open it here, with "
          "read_only=True if the parent still has it open");
  }
  if (is_closed_) Raise("ClosedError", "the database is closed");
  Raise("StateError", "a merge function may not use a database");
}

void BindSession(nb::module_& module) {
  const auto drop = [](DB& db, std::string_view name) { return db.DropFamily(name); };
  nb::class_<Database>(module, "Database")
      .def_static("open", Open)
      .def_static("destroy", DestroyDatabase)
      .def_static("close_all", CloseAll)
      .def("close", [](const Database& self) { Unwrap(self.session->Close()); })
      .def("is_closed", [](const Database& self) { return self.session->is_closed(); })
      .def("default_family", DefaultFamily)
      .def("open_family", FamilyMethod(&DB::OpenFamily))
      .def("create_family", FamilyMethod(&DB::CreateFamily))
      .def("open_or_create_family", FamilyMethod(&DB::OpenOrCreateFamily))
      .def("list_families", ListFamilies)
      .def("drop_family", MethodOfBytes(drop))
      .def("checkpoint", MethodOfBytes(Checkpoint))
      .def("last_sequence", LastSequence)
      .def("oldest_sequence", OldestSequence)
      .def("compact", CompactAll)
      .def("sync", Method(&DB::SyncLog))
      .def("flush", Method(&DB::Flush))
      .def("wait_for_compactions", Method(&DB::WaitForCompactions))
      .def("refresh", Method(&DB::Refresh))
      .def("resume", Method(&DB::Resume));
}

}  // namespace siftdb::python
