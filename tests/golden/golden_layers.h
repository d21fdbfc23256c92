// The writes that made the `layered` golden databases, and so what they must hold. They are small
// enough to be crashed at every I/O, and leave keys that only the right order of tables gets right.
// Only public calls are used, so any release can make them.
//
// Released versions have written these files. Add a new history rather than change this one.

#ifndef SIFTDB_TESTS_GOLDEN_GOLDEN_LAYERS_H_
#define SIFTDB_TESTS_GOLDEN_GOLDEN_LAYERS_H_

#include <chrono>
#include <filesystem>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "siftdb/db.h"
#include "tests/support/model_checks.h"

namespace siftdb::test {

// Of some writes, and of all in the family "timed".
inline constexpr std::chrono::years kLayersShortLife{50};
inline constexpr std::chrono::years kLayersFamilyLife{100};

// Has two overlapping tables in level 0, and nothing in the log.
inline constexpr char kLayersOverlapFamily[] = "overlap";

// To open the database with.
Options LayersOptions();
// By name, and without the default family.
std::map<std::string, FamilyOptions> LayersFamilies();

// `scratch` is a folder for the tables to ingest, on the database's file system.
absl::Status WriteLayers(DB& db, const std::filesystem::path& scratch);

// By family, at `age` after the writes. Keys that format version 1 ingested never expire.
std::map<std::string, Model> LayersContents(int format_version, std::chrono::years age);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_GOLDEN_GOLDEN_LAYERS_H_
