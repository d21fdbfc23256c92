// What `leveldb::DB::GetProperty` answers.

#ifndef SIFTDB_BINDINGS_LEVELDB_PROPERTIES_H_
#define SIFTDB_BINDINGS_LEVELDB_PROPERTIES_H_

#include <optional>
#include <string>
#include <string_view>

#include "siftdb/db.h"

namespace siftdb::drop_in {

// Nothing for an unknown name.
std::optional<std::string> PropertyOf(const DB& db, std::string_view name);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_PROPERTIES_H_
