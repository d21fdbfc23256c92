#include "tests/db/durability/write_maker.h"

#include "absl/strings/str_cat.h"

namespace siftdb::test {
namespace {

// Few enough that writes replace and delete each other's keys.
constexpr int kWorkloadKeys = 16;

std::string WorkloadKey(uint64_t number) { return absl::StrCat("key.", number); }

}  // namespace

Write WriteMaker::Make(std::string_view kind, const std::string& family, const Contents& contents) {
  using enum Change::Kind;
  const std::string present = PresentKey(family, contents);
  if (kind == "delete") return {{{kDelete, family, present}}};
  if (kind == "quick") return {.changes = {PutOfNewKey(family)}, .skip_log = true};
  if (kind == "clear") return {{{kDeleteRange, family, "a", "z"}}};
  if (kind == "purge") {
    return {{{kDeleteRange, family, "key.5", "z"},
             {kDeleteRange, "", "key.", "key/"},
             {kDeleteRange, family, "a", "key.6"}}};
  }
  if (kind == "fleeting")
    return {Make("fill", family, contents).changes, TestClock().WallNow() + kBriefLife};
  if (kind == "brief") {
    return {{{kPut, family, present, "brief"}, {kMerge, family, "list", "brief"}},
            TestClock().WallNow() + kBriefLife};
  }

  // The rest also put a key of their own, so that no later write can hide their loss.
  std::vector<Change> changes = {PutOfNewKey(family)};
  if (kind == "put") {
    changes.push_back({kPut, family, RandomKey(), random_.Bytes(20)});
  } else if (kind == "batch" || kind == "ingest") {
    changes.push_back({kDelete, family, present});
    // These compress, which keeps tables tiny while the log record spans sectors.
    for (int i = 0; i < 3; ++i) {
      changes.push_back({kPut, family, RandomKey(), random_.Bytes(8).append(400, '.')});
    }
  } else if (kind == "fill") {
    for (int i = 0; i < kWorkloadKeys; ++i) {
      changes.push_back(
          {kPut, family, WorkloadKey(i), random_.Bytes(kMinWriteBufferBytes / kWorkloadKeys)});
    }
  } else if (kind == "huge") {
    changes.push_back({kPut, family, RandomKey(), random_.Bytes(kMinWriteBufferBytes + 1)});
  } else if (kind == "cut") {
    changes.push_back({kDeleteRange, family, present, present + "~"});
  } else if (kind == "merge") {
    for (const std::string& key : {present, std::string("list")}) {
      changes.push_back({kMerge, family, key, random_.Bytes(4)});
    }
  } else if (kind == "pile") {
    for (int i = 0; i < kWorkloadKeys; ++i) {
      changes.push_back({kMerge, family, WorkloadKey(i),
                         random_.Bytes(kMinWriteBufferBytes / 3 / kWorkloadKeys)});
    }
  } else if (kind == "span") {
    for (const std::string& other : FamiliesIn(contents)) {
      changes.push_back({kPut, other, RandomKey(), random_.Bytes(8)});
      changes.push_back({kMerge, other, "list", random_.Bytes(4)});
    }
  } else {
    ADD_FAILURE() << kind << " is not a step";
  }
  return {changes};
}

Change WriteMaker::PutOfNewKey(const std::string& family) {
  return {Change::Kind::kPut, family, absl::StrCat("once.", ++new_keys_), random_.Bytes(8)};
}

std::string WriteMaker::RandomKey() { return WorkloadKey(random_.Below(kWorkloadKeys)); }

// Any key, if the family has none of the workload's.
std::string WriteMaker::PresentKey(const std::string& family, const Contents& contents) {
  const uint64_t start = random_.Below(kWorkloadKeys);
  for (uint64_t i = 0; i < kWorkloadKeys; ++i) {
    std::string key = WorkloadKey((start + i) % kWorkloadKeys);
    if (contents.contains(FullKey(family, key))) return key;
  }
  return WorkloadKey(start);
}

}  // namespace siftdb::test
