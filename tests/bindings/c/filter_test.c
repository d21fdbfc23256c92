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
}
