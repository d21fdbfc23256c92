#include <stdio.h>

#include "tests/bindings/c/check.h"

enum { kKeys = 2000, kKeyBytes = 8, kAdded = kKeys / 2 };

// The first half are added to filters, and the rest never.
static char key_text[kKeys][kKeyBytes + 1];
static const char* keys[kKeys];
static size_t key_sizes[kKeys];

static void CheckAnswers(const siftdb_filter* filter) {
  static bool answers[kKeys];
  CHECK_OK(siftdb_filter_may_contain_batch(filter, kKeys, keys, key_sizes, answers));
  int passed = 0;
  for (int i = 0; i < kKeys; ++i) {
    CHECK(answers[i] == siftdb_filter_may_contain(filter, keys[i], kKeyBytes));
    CHECK(answers[i] || i >= kAdded);
    passed += answers[i];
  }
  CHECK(passed < kAdded + 30);

  uint64_t count;
  double rate;
  CHECK_OK(siftdb_filter_estimate(filter, &count, &rate));
  CHECK(count > 900 && count < 1100 && rate > 0 && rate < 0.02);
  CHECK(siftdb_filter_capacity(filter) >= kAdded && siftdb_filter_size_bytes(filter) > 800);
}

static void CheckSavingAndLoading(const siftdb_filter* filter, siftdb_filter_kind kind) {
  char* bytes;
  size_t size;
  siftdb_filter* loaded;
  CHECK_OK(siftdb_filter_save(filter, &bytes, &size));
  CHECK_OK(siftdb_filter_load(bytes, size, &loaded));
  CHECK(siftdb_filter_get_kind(loaded) == kind);
  CheckAnswers(loaded);
  siftdb_filter_free(loaded);
  bytes[size / 2] ^= 1;
  CHECK_ERROR(siftdb_filter_load(bytes, size, &loaded), SIFTDB_DATA_LOSS, "");
  CHECK(loaded == NULL);
  siftdb_free(bytes);
}

static void FiltersThatTakeKeys(siftdb_filter_kind kind) {
  siftdb_filter* filter;
  bool answer;
  CHECK_OK(siftdb_filter_new(kind, kAdded, 0.01, 7, &filter));
  CHECK_OK(siftdb_filter_add(filter, NULL, 0, &answer));
  CHECK(answer && siftdb_filter_may_contain(filter, NULL, 0));
  if (kind == SIFTDB_FILTER_COUNTING || kind == SIFTDB_FILTER_CUCKOO) {
    CHECK_OK(siftdb_filter_remove(filter, NULL, 0, &answer));
    CHECK(answer && !siftdb_filter_may_contain(filter, NULL, 0));
    CHECK_OK(siftdb_filter_add(filter, NULL, 0, NULL));
  } else {
    CHECK_ERROR(siftdb_filter_remove(filter, NULL, 0, NULL), SIFTDB_INVALID_ARGUMENT,
                "cannot remove");
  }
  CHECK_OK(siftdb_filter_add(filter, NULL, 0, &answer));
  CHECK(!answer);
  CHECK_OK(siftdb_filter_clear(filter));
  CHECK(!siftdb_filter_may_contain(filter, NULL, 0));

  for (int i = 0; i < kAdded; ++i) CHECK_OK(siftdb_filter_add(filter, keys[i], kKeyBytes, NULL));
  CheckSavingAndLoading(filter, kind);
  siftdb_filter_free(filter);
}

static void RibbonAndMerging(void) {
  siftdb_filter *ribbon, *halves[2], *other_seed;
  CHECK_OK(siftdb_filter_build_ribbon(kAdded, keys, key_sizes, 0.01, 0, &ribbon));
  CheckSavingAndLoading(ribbon, SIFTDB_FILTER_RIBBON);
  CHECK_ERROR(siftdb_filter_add(ribbon, BYTES("k"), NULL), SIFTDB_INVALID_ARGUMENT, "ribbon");
  CHECK_ERROR(siftdb_filter_clear(ribbon), SIFTDB_INVALID_ARGUMENT, "ribbon");

  for (int i = 0; i < 2; ++i)
    CHECK_OK(siftdb_filter_new(SIFTDB_FILTER_BLOOM, kAdded, 0.01, 0, &halves[i]));
  for (int i = 0; i < kAdded; ++i)
    CHECK_OK(siftdb_filter_add(halves[i % 2], keys[i], kKeyBytes, NULL));
  CHECK_OK(siftdb_filter_new(SIFTDB_FILTER_BLOOM, kAdded, 0.01, 1, &other_seed));
  CHECK_ERROR(siftdb_filter_merge(halves[0], other_seed), SIFTDB_INVALID_ARGUMENT, "seed");
  CHECK_ERROR(siftdb_filter_merge(halves[0], ribbon), SIFTDB_INVALID_ARGUMENT, "ribbon");
  CHECK_OK(siftdb_filter_merge(halves[0], halves[1]));
  CheckAnswers(halves[0]);
  for (int i = 0; i < 2; ++i) siftdb_filter_free(halves[i]);
  siftdb_filter_free(other_seed);
  siftdb_filter_free(ribbon);
}

static void BatchesAndSizesOfEachKind(siftdb_filter_kind kind) {
  siftdb_filter* filter;
  size_t bytes, new_keys;
  CHECK_OK(siftdb_filter_bytes_for(kind, kAdded, 0.01, &bytes));
  CHECK_OK(siftdb_filter_new(kind, kAdded, 0.01, 7, &filter));
  CHECK(siftdb_filter_size_bytes(filter) == bytes && siftdb_filter_seed(filter) == 7);
  CHECK_OK(siftdb_filter_add_batch(filter, kAdded, keys, key_sizes, &new_keys));
  CHECK(new_keys > kAdded - 30 && new_keys <= kAdded);
  CheckAnswers(filter);
  siftdb_filter_free(filter);
}

static void FiltersOfAGivenMemory(void) {
  siftdb_filter *bloom, *ribbon;
  CHECK_OK(siftdb_filter_new_with_bits(kAdded, 10, 0, &bloom));
  for (int i = 0; i < kAdded; ++i)
    CHECK_OK(siftdb_filter_add_exclusive(bloom, keys[i], kKeyBytes, NULL));
  CheckAnswers(bloom);
  CHECK_OK(siftdb_filter_build_ribbon_with_bits(kAdded, keys, key_sizes, 8, 0, &ribbon));
  CheckAnswers(ribbon);
  CHECK(siftdb_filter_can_merge(bloom, bloom) && !siftdb_filter_can_merge(bloom, ribbon));
  CHECK_ERROR(siftdb_filter_add_batch(ribbon, 1, keys, key_sizes, NULL), SIFTDB_INVALID_ARGUMENT,
              "a ribbon filter cannot");
  siftdb_filter_free(bloom);
  siftdb_filter_free(ribbon);
}

static void WhatOnlyOneKindCanDo(void) {
  siftdb_filter *counting, *cuckoo, *scalable, *bloom;
  int count;
  double load;
  bool was_new;
  CHECK_OK(siftdb_filter_new(SIFTDB_FILTER_COUNTING, 100, 0.01, 0, &counting));
  CHECK_OK(siftdb_filter_new(SIFTDB_FILTER_CUCKOO, 100, 0.01, 0, &cuckoo));
  CHECK_OK(siftdb_filter_new(SIFTDB_FILTER_SCALABLE, 100, 0.01, 0, &scalable));
  for (int i = 0; i < 2; ++i) {
    CHECK_OK(siftdb_filter_add(counting, BYTES("fig"), NULL));
    CHECK_OK(siftdb_filter_add_if_absent(cuckoo, BYTES("fig"), &was_new));
    CHECK(was_new == (i == 0));
  }
  CHECK_OK(siftdb_filter_count(counting, BYTES("fig"), &count));
  CHECK_OK(siftdb_filter_load_factor(cuckoo, &load));
  CHECK(count == 2 && load > 0 && load < 0.02);
  CHECK_OK(siftdb_filter_add_batch(scalable, kKeys, keys, key_sizes, NULL));
  CHECK_OK(siftdb_filter_layer_count(scalable, &count));
  CHECK(count > 1);
  CHECK_ERROR(siftdb_filter_to_bloom(cuckoo, &bloom), SIFTDB_INVALID_ARGUMENT,
              "a cuckoo filter cannot");
  CHECK_OK(siftdb_filter_to_bloom(counting, &bloom));
  CHECK(siftdb_filter_get_kind(bloom) == SIFTDB_FILTER_BLOOM &&
        siftdb_filter_may_contain(bloom, BYTES("fig")));
  siftdb_filter_free(counting);
  siftdb_filter_free(cuckoo);
  siftdb_filter_free(scalable);
  siftdb_filter_free(bloom);
}

void TestFilters(void) {
  for (int i = 0; i < kKeys; ++i) {
    key_sizes[i] = snprintf(key_text[i], sizeof key_text[i], "key%05d", i);
    keys[i] = key_text[i];
  }
  for (siftdb_filter_kind kind = SIFTDB_FILTER_BLOOM; kind <= SIFTDB_FILTER_SCALABLE; ++kind) {
    FiltersThatTakeKeys(kind);
  }
  RibbonAndMerging();

  siftdb_filter* refused;
  CHECK_ERROR(siftdb_filter_new(SIFTDB_FILTER_RIBBON, 1, 0.01, 0, &refused),
              SIFTDB_INVALID_ARGUMENT, "build_ribbon");
  CHECK_ERROR(siftdb_filter_new(99, 1, 0.01, 0, &refused), SIFTDB_INVALID_ARGUMENT, "99");
  CHECK_ERROR(siftdb_filter_new(SIFTDB_FILTER_BLOOM, 1, 2, 0, &refused), SIFTDB_INVALID_ARGUMENT,
              "rate");
  for (siftdb_filter_kind kind = SIFTDB_FILTER_BLOOM; kind < SIFTDB_FILTER_RIBBON; ++kind)
    BatchesAndSizesOfEachKind(kind);
  FiltersOfAGivenMemory();
  WhatOnlyOneKindCanDo();
}
