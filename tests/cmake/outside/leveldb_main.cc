// A LevelDB program that knows nothing of siftdb. It repairs the database "db", and writes to it.

#include <leveldb/db.h>

#include <iostream>

int main() {
  leveldb::DB* db = nullptr;
  leveldb::Status status = leveldb::RepairDB("db", {});
  if (status.ok()) status = leveldb::DB::Open({}, "db", &db);
  if (status.ok()) status = db->Put({}, "apple", "red");
  delete db;
  std::cout << status.ToString() << '\n';
}
