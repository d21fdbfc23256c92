// Uses the filters with no database, and ships one as bytes.

#include <siftdb/filter.h>

int main() {
  auto seen = siftdb::BloomFilter::Create(1000, 0.001).value();
  const auto fixed = siftdb::RibbonFilter::Build({"apple", "pear"}, 0.001).value();
  const auto shipped = siftdb::Filter::Load(fixed.Save()).value();
  const bool right = seen.Add("apple") && !seen.Add("apple") && shipped->MayContain("pear") &&
                     !shipped->MayContain("fig");
  return right ? 0 : 1;
}
