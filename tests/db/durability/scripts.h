// The scripts that are crashed, and failed, at every I/O. workload.h explains the words.

#ifndef SIFTDB_TESTS_DB_DURABILITY_SCRIPTS_H_
#define SIFTDB_TESTS_DB_DURABILITY_SCRIPTS_H_

#include <array>
#include <cstdint>
#include <cstdlib>
#include <ostream>
#include <string_view>

namespace siftdb::test {

struct Script {
  std::string_view name;
  std::string_view steps;
  // The sweeps that repeat another with a different remedy or error take one I/O in so many.
  uint64_t sample = 1;
};

// One in `sample`, or all if SIFTDB_EXHAUSTIVE is set.
inline uint64_t Stride(uint64_t sample) {
  return std::getenv("SIFTDB_EXHAUSTIVE") != nullptr ? 1 : sample;
}

inline std::ostream& operator<<(std::ostream& out, const Script& script) {
  return out << script.name;
}

// Little data and every kind of step.
inline constexpr Script kSmallScript = {
    "Small",
    "open put batch! put delete batch flush put! batch flush delete batch open batch put! flush "
    "put batch! delete! compact batch put close"};

// Flushes that writes start, and a compaction from level 0 into several tables.
inline constexpr Script kLargeScript = {
    "Large", "open fill put fill! delete batch fill put! fill batch put! put open put"};

// Up to three logs hold writes at once: first with none of them synced, then with syncs between.
inline constexpr Script kLaggingScript = {
    "Lagging",
    "open hold put fill put batch overtake put fill batch put release "
    "flush hold put! fill put batch! put overtake fill batch put! put release put close"};

// Families come and go, and are flushed alone while the log has their halves of unsynced batches.
inline constexpr Script kFamiliesScript = {
    "Families",
    "open put create@a span! span flush@a span create@b span flush@b span drop@a put create@a span "
    "open span close",
    5};

// One family fills up and is flushed in the background, while batches go on reaching both.
inline constexpr Script kLopsidedScript = {
    "Lopsided", "open create@a hold span fill@a span overtake span span release span! span close",
    5};

// Range deletions, operands and deadlines, each over older values in tables.
inline constexpr Script kEntriesScript = {
    "Entries",
    "open create@a batch@a merge@a flush cut@a merge@a! brief@a flush merge@a cut@a brief@a! wait "
    "merge@a compact cut@a close",
    5};

// What gets around the log. The first ingest finds nothing to flush, and the second does.
inline constexpr Script kUnloggedScript = {
    "Unlogged",
    "open create@a put ingest@a quick put! span quick@a sync span ingest@a quick flush quick@a put "
    "close",
    5};

// What is made from the tables: a checkpoint with some of everything, and new filters.
inline constexpr Script kCopiesScript = {
    "Copies", "open create@a span cut@a flush span quick cut@a checkpoint refilter@a span compact",
    5};

// Every kind of edit, with the manifest written anew after every few.
inline constexpr Script kRollingScript = {"Rolling",
                                          "rolling open create@a span! flush cut@a ingest@a "
                                          "create@b span flush@b drop@a span compact put",
                                          5};

// Tables of operands that all overlap go down in several steps, each of which takes their fronts.
inline constexpr Script kStepsScript = {
    "Steps",
    "open create@a pile@a flush pile@a flush pile@a flush pile@a flush pile@a flush pile@a flush "
    "pile@a flush merge@a!",
    5};

// The same in subcompactions, whose tables must land together or not at all.
inline constexpr Script kWideStepsScript = {
    "StepsSideBySide",
    "cores open create@a pile@a flush pile@a flush pile@a flush pile@a flush pile@a flush pile@a "
    "flush pile@a flush merge@a!",
    10};

// Value files under synced and unsynced writes. They are kept over a close, synced for the flush of
// another family, copied by a checkpoint, collected, and dropped.
inline constexpr Script kValuesScript = {
    "Values",
    "open create@v create@a batch@v batch@v! batch@v! batch@v span flush@a batch@v open batch@v "
    "merge@v checkpoint cut@v compact batch@v drop@v put close",
    5};

// The other ways into a value file, and files of logs that have not been flushed.
inline constexpr Script kMoreValuesScript = {
    "MoreValues",
    "open create@v ingest@v hold huge@v batch@v overtake batch@v put! batch@v release brief@v wait",
    5};

// Values that a synced write has logged, between those that go to value files.
inline constexpr Script kLoggedValuesScript = {
    "LoggedValues",
    "slow open create@v batch@v batch@v! batch@v put! put! batch@v open batch@v! flush batch@v!",
    5};

inline constexpr std::array kScripts = {
    kSmallScript,     kLargeScript,    kLaggingScript,    kFamiliesScript,    kLopsidedScript,
    kEntriesScript,   kUnloggedScript, kCopiesScript,     kRollingScript,     kStepsScript,
    kWideStepsScript, kValuesScript,   kMoreValuesScript, kLoggedValuesScript};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_DURABILITY_SCRIPTS_H_
