#include "tests/golden/golden_values.h"

#include <chrono>
#include <random>
#include <string>

#include "siftdb/db.h"
#include "siftdb/limits.h"
#include "siftdb/merge_operator.h"
#include "siftdb/table_file.h"
#include "tests/support/temp_directory.h"
#include "util/base/status.h"

namespace siftdb::test {

Model GoldenValues() {
  // Incompressible, and the same with every standard library.
  const auto noise = [](size_t size) {
    std::minstd_rand random(size);
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random() >> 8);
    return bytes;
  };
  return {{"collected/chunks", std::string(150'000, 'c') + noise(100)},
          {"collected/noise", noise(200)},
          {"flushed/expiring", std::string(500, 'e')},
          {"flushed/merged", noise(300) + " and more"},
          {"ingested", noise(400)},
          {"logged", std::string(70'000, 'l')},
          {"small", "in the tree"}};
}

absl::Status WriteGoldenValues(const std::filesystem::path& path) {
  const TempDirectory scratch;
  const std::filesystem::path live = scratch.path() / "db";
  const Model values = GoldenValues();
  SIFTDB_ASSIGN_OR_RETURN(auto db, DB::Open(live, {.merge_operator = AppendOperator(),
                                                   .large_value_size = kMinLargeValueBytes}));
  const auto put = [&](const std::string& key, const WriteOptions& options = {}) {
    return db->Put(key, values.at(key), options);
  };
  SIFTDB_RETURN_IF_ERROR(put("collected/chunks"));
  SIFTDB_RETURN_IF_ERROR(db->Put("small", std::string(100, 'x')));
  SIFTDB_RETURN_IF_ERROR(put("collected/noise"));
  SIFTDB_RETURN_IF_ERROR(put("small"));
  SIFTDB_RETURN_IF_ERROR(db->Compact());

  SIFTDB_RETURN_IF_ERROR(db->Close());
  SIFTDB_ASSIGN_OR_RETURN(db, DB::Open(live, {.compression = Compression::kZstd}));
  SIFTDB_RETURN_IF_ERROR(put("flushed/expiring", {.time_to_live = std::chrono::years(500)}));
  SIFTDB_RETURN_IF_ERROR(db->Put("flushed/merged", values.at("flushed/merged").substr(0, 300)));
  SIFTDB_ASSIGN_OR_RETURN(TableWriter table, TableWriter::Create(scratch.path() / "table"));
  SIFTDB_RETURN_IF_ERROR(table.Put("ingested", values.at("ingested")));
  SIFTDB_RETURN_IF_ERROR(table.Finish());
  SIFTDB_RETURN_IF_ERROR(db->Ingest({scratch.path() / "table"}));

  SIFTDB_RETURN_IF_ERROR(db->Merge("flushed/merged", " and more"));
  SIFTDB_RETURN_IF_ERROR(put("logged"));
  SIFTDB_RETURN_IF_ERROR(db->WaitForCompactions());
  std::filesystem::remove_all(path);
  std::filesystem::copy(live, path);
  return absl::OkStatus();
}

}  // namespace siftdb::test
