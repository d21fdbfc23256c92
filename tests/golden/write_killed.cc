// Usage: write_killed DATABASE SCRATCH_FOLDER
// Writes the layered history and dies of SIGKILL. It can be linked with any release: with that of
// commit 0651221 it made `data/layered`.

#include <csignal>
#include <iostream>

#include "siftdb/db.h"
#include "tests/golden/golden_layers.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: write_killed DATABASE SCRATCH_FOLDER\n";
    return 2;
  }
  const auto db = siftdb::DB::Open(argv[1], siftdb::test::LayersOptions());
  const absl::Status status = db.ok() ? siftdb::test::WriteLayers(**db, argv[2]) : db.status();
  if (status.ok()) std::raise(SIGKILL);
  std::cerr << status << '\n';
  return 1;
}
