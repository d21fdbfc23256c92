// outside DB: stores keys, reopens the database, and sees a filter skip a table.

#include <siftdb/db.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  auto db = siftdb::DB::Open(argv[1]).value();
  absl::Status status = db->Put("apple", "red");
  status.Update(db->Put("pear", "green"));
  status.Update(db->Flush());
  status.Update(db->Close());
  if (!status.ok()) {
    std::cerr << status << '\n';
    return 1;
  }

  db = siftdb::DB::Open(argv[1]).value();
  const bool right = db->Get("pear").value() == "green" && !db->Contains("fig").value();
  return right && db->GetStats().filter_negatives == 1 ? 0 : 1;
}
