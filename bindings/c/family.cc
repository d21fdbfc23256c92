#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::DatabaseOf;
using siftdb::c::FamilyOptionsIn;
using siftdb::c::Guarded;
using siftdb::c::GuardedResult;
using siftdb::c::Required;

namespace {

template <typename Obtain>
siftdb_error* NewFamilyHandle(siftdb_db* db, siftdb_db** family, Obtain obtain) {
  return GuardedResult(family, "family", [&]() -> absl::StatusOr<siftdb_db*> {
    absl::StatusOr<siftdb::Family> obtained = obtain(DatabaseOf(db));
    if (!obtained.ok()) return obtained.status();
    return new siftdb_db{db->database, std::make_unique<siftdb::Family>(*std::move(obtained))};
  });
}

}  // namespace

siftdb_error* siftdb_family_create(siftdb_db* db, const char* name, size_t name_size,
                                   const siftdb_options* options, siftdb_db** family) {
  return NewFamilyHandle(db, family, [&](siftdb::DB& database) {
    return database.CreateFamily(Bytes(name, name_size, "name"), FamilyOptionsIn(options));
  });
}

siftdb_error* siftdb_family_open(siftdb_db* db, const char* name, size_t name_size,
                                 const siftdb_options* options, siftdb_db** family) {
  return NewFamilyHandle(db, family, [&](siftdb::DB& database) {
    const std::string_view wanted = Bytes(name, name_size, "name");
    return options != nullptr ? database.OpenFamily(wanted, FamilyOptionsIn(options))
                              : database.OpenFamily(wanted);
  });
}

siftdb_error* siftdb_family_open_or_create(siftdb_db* db, const char* name, size_t name_size,
                                           const siftdb_options* options, siftdb_db** family) {
  return NewFamilyHandle(db, family, [&](siftdb::DB& database) {
    return database.OpenOrCreateFamily(Bytes(name, name_size, "name"), FamilyOptionsIn(options));
  });
}

siftdb_error* siftdb_family_drop(siftdb_db* db, const char* name, size_t name_size) {
  return Guarded([&] { return DatabaseOf(db).DropFamily(Bytes(name, name_size, "name")); });
}

siftdb_error* siftdb_family_list(const siftdb_db* db,
                                 void (*visit)(void* context, const char* name, size_t name_size),
                                 void* context) {
  return Guarded([&] {
    Required(visit, "visit");
    for (const std::string& name : DatabaseOf(db).ListFamilies())
      visit(context, name.c_str(), name.size());
  });
}

const char* siftdb_family_name(const siftdb_db* db, size_t* size) {
  const std::string_view name = db->family != nullptr ? db->family->name() : siftdb::kDefaultFamily;
  if (size != nullptr) *size = name.size();
  return name.data();
}
