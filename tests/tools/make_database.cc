// make_database DB FILTER_BITS_PER_KEY
//
// Makes a database of one table with what kvtool's arguments cannot carry or cause: every byte as
// a key and a value, a key with several entries, many blocks, and a chosen filter.

#include <iostream>
#include <string>

#include "absl/strings/str_format.h"
#include "siftdb/db.h"
#include "util/status.h"

namespace siftdb::test {
namespace {

absl::Status MakeDatabase(const std::string& path, double filter_bits_per_key) {
  SIFTDB_ASSIGN_OR_RETURN(const auto db,
                          DB::Open(path, {.filter_bits_per_key = filter_bits_per_key}));
  SIFTDB_RETURN_IF_ERROR(db->Put("gone", "old"));
  const Snapshot keeps_the_old_value = db->GetSnapshot();
  SIFTDB_RETURN_IF_ERROR(db->Delete("gone"));

  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  SIFTDB_RETURN_IF_ERROR(db->Put("bytes", every_byte));
  for (const char byte : every_byte) {
    SIFTDB_RETURN_IF_ERROR(db->Put(std::string(1, byte), std::string(2, byte)));
  }
  for (int row = 0; row < 5000; ++row) {
    SIFTDB_RETURN_IF_ERROR(db->Put(absl::StrFormat("row%04d", row), absl::StrFormat("%20d", row)));
  }
  SIFTDB_RETURN_IF_ERROR(db->Flush());
  return db->Close();
}

}  // namespace
}  // namespace siftdb::test

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const absl::Status status = siftdb::test::MakeDatabase(argv[1], std::stod(argv[2]));
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
