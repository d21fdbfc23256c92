// A test fixture that makes live tables, and whole versions from a line of text.

#ifndef SIFTDB_TESTS_DB_VERSION_VERSION_FIXTURE_H_
#define SIFTDB_TESTS_DB_VERSION_VERSION_FIXTURE_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "db/compaction/level_picker.h"
#include "db/files/table_cache.h"
#include "db/version/version.h"
#include "gtest/gtest.h"
#include "siftdb/limits.h"
#include "tests/memtable/entry_model.h"
#include "tests/support/simulated_file_system.h"

namespace siftdb::test {

class VersionFixture : public testing::Test {
 protected:
  static constexpr internal::DatabaseId kDatabase{1};

  VersionFixture();

  internal::TableRef MakeTable(const EntryModel& model, double filter_bits_per_key = 10,
                               internal::FilterDesign design = internal::FilterDesign::kBloom);

  // In "0: c-k a-f*0 6: a-m*20", a word with a colon starts a level, and the others are tables that
  // hold their two end keys. A table is of the usual size, times the number after a star.
  std::shared_ptr<const internal::Version> MakeVersion(const std::string& script);

  // Of one run.
  static std::shared_ptr<const internal::Version> VersionOf(std::vector<internal::TableRef> tables,
                                                            internal::RunId run = {});

  // In the same words, without the sizes.
  static std::string Describe(internal::Run tables);
  static std::string Describe(const internal::Version& version);

  // A script with overlapping tables in level 0, over some runs.
  static std::string RandomVersion(ModelGenerator& random);

  std::filesystem::path PathOf(internal::FileNumber number) const;

  const internal::TargetSizes sizes_{kMinWriteBufferBytes};
  SimulatedFileSystem files_;
  std::shared_ptr<internal::TableCache> cache_;
  uint64_t tables_made_ = 0;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_VERSION_VERSION_FIXTURE_H_
