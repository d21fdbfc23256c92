#include <iostream>

#include "siftdb/db.h"

int main() {
  auto db = siftdb::DB::Open("fruit").value();  // throws on failure; ok() and status() do not
  if (!db->Put("apple", "red").ok()) return 1;
  std::cout << db->Get("apple").value() << '\n';        // red
  std::cout << db->Contains("durian").value() << '\n';  // 0
}
