#include "tests/bindings/c/fruit.h"

static void ATransactionSeesItsWritesAcrossFamilies(void) {
  siftdb_options* counting;
  siftdb_merge_operator* counter;
  CHECK_OK(siftdb_options_new(&counting));
  CHECK_OK(siftdb_merge_operator_counter(&counter));
  siftdb_options_set_merge_operator(counting, counter);
  siftdb_db *db = OpenFruit(NULL), *counts;
  CHECK_OK(siftdb_family_create(db, BYTES("counts"), counting, &counts));
  siftdb_merge_operator_free(counter);
  siftdb_options_free(counting);

  siftdb_transaction* txn;
  CHECK_OK(siftdb_transaction_begin(counts, &txn));
  CHECK_OK(siftdb_transaction_merge(txn, NULL, BYTES("fruit"), BYTES("2")));
  CHECK_OK(siftdb_transaction_delete(txn, db, BYTES("apple")));
  CHECK_OK(siftdb_transaction_put(txn, db, BYTES("fig"), BYTES("blue")));

  char* value;
  size_t size;
  Notes notes = {{0}};
  siftdb_iterator* it;
  CHECK_OK(siftdb_transaction_get(txn, counts, BYTES("fruit"), &value, &size));
  CHECK(Same(value, size, "2"));
  siftdb_free(value);
  CHECK_OK(siftdb_transaction_get(txn, db, BYTES("apple"), &value, &size));
  CHECK(value == NULL);
  CHECK_OK(siftdb_transaction_scan(txn, db, NULL, NoteEntry, &notes));
  CHECK(Noted(&notes, "fig blue lime  "));
  CHECK_OK(siftdb_transaction_iterator_new(txn, NULL, NULL, &it));
  CHECK(siftdb_iterator_seek_to_last(it) && IsAt(it, "fruit", "2"));

  CHECK(Holds(db, NULL, "fig", NULL));
  CHECK_OK(siftdb_transaction_commit(txn, NULL));
  CHECK(Holds(db, NULL, "fig", "blue") && Holds(counts, NULL, "fruit", "2"));
  CHECK_ERROR(siftdb_transaction_commit(txn, NULL), SIFTDB_FAILED_PRECONDITION, "ended");
  CHECK_ERROR(siftdb_transaction_delete(txn, NULL, BYTES("fruit")), SIFTDB_FAILED_PRECONDITION,
              "ended");
  CHECK_OK(siftdb_close(counts));
  Discard(db);
  siftdb_transaction_free(txn);
  siftdb_iterator_free(it);
}

static void ATransactionThatCannotBeWholeWritesNothing(void) {
  siftdb_db* db = OpenFruit(NULL);
  siftdb_transaction* txn;
  bool present;
  CHECK_OK(siftdb_transaction_begin(db, &txn));
  CHECK_OK(siftdb_transaction_contains(txn, NULL, BYTES("plum"), &present));
  CHECK_OK(siftdb_transaction_put(txn, NULL, BYTES("fig"), BYTES("")));
  CHECK_OK(siftdb_put(db, NULL, BYTES("plum"), BYTES("")));
  CHECK_ERROR(siftdb_transaction_commit(txn, NULL), SIFTDB_ABORTED, "");
  siftdb_transaction_free(txn);

  CHECK_OK(siftdb_transaction_begin(db, &txn));
  CHECK_OK(siftdb_transaction_put(txn, NULL, BYTES("fig"), BYTES("")));
  CHECK_ERROR(siftdb_transaction_put(txn, NULL, NULL, 1, BYTES("")), SIFTDB_INVALID_ARGUMENT,
              "key is NULL");
  CHECK_ERROR(siftdb_transaction_commit(txn, NULL), SIFTDB_FAILED_PRECONDITION, "has failed");
  siftdb_transaction_free(txn);
  CHECK(!present && Holds(db, NULL, "fig", NULL));
  Discard(db);
}

typedef struct {
  siftdb_db* db;
  int attempts;
} Contest;

// Its first attempt meets a conflict, and its third fails.
static siftdb_error* CopyApple(void* context, siftdb_transaction* txn) {
  Contest* contest = context;
  char* value;
  size_t size;
  CHECK_OK(siftdb_transaction_get(txn, NULL, BYTES("apple"), &value, &size));
  CHECK_OK(siftdb_transaction_put(txn, NULL, BYTES("copy"), value, size));
  siftdb_free(value);
  CHECK_ERROR(siftdb_transaction_commit(txn, NULL), SIFTDB_INVALID_ARGUMENT, "itself");
  if (++contest->attempts == 1)
    CHECK_OK(siftdb_put(contest->db, NULL, BYTES("apple"), BYTES("gold")));
  return contest->attempts == 3 ? siftdb_error_new(SIFTDB_CANCELLED, "enough") : NULL;
}

static void TransactTriesAgainAfterAConflict(void) {
  Contest contest = {OpenFruit(NULL), 0};
  CHECK_OK(siftdb_transact(contest.db, NULL, CopyApple, &contest));
  CHECK(contest.attempts == 2 && Holds(contest.db, NULL, "copy", "gold"));
  CHECK_OK(siftdb_delete(contest.db, NULL, BYTES("copy")));
  CHECK_ERROR(siftdb_transact(contest.db, NULL, CopyApple, &contest), SIFTDB_CANCELLED, "enough");
  CHECK(Holds(contest.db, NULL, "copy", NULL));
  Discard(contest.db);
}

static void TheFeedTellsOfEachCommit(void) {
  siftdb_db *db = OpenFruit(NULL), *family;
  siftdb_feed* feed;
  const siftdb_feed_event* event;
  uint64_t oldest, committed = 0;
  const uint64_t start = siftdb_last_sequence(db);
  CHECK_OK(siftdb_oldest_sequence(db, &oldest));
  CHECK(oldest == 0 && start == 3);
  CHECK_ERROR(siftdb_feed_new(db, start + 10, true, &feed), SIFTDB_OUT_OF_RANGE, "");
  CHECK_OK(siftdb_feed_new(db, start, true, &feed));
  CHECK_OK(siftdb_feed_next(feed, 1, &event));
  CHECK(event == NULL);

  siftdb_write_options* numbered;
  siftdb_snapshot* snapshot;
  bool wrote;
  CHECK_OK(siftdb_write_options_new(&numbered));
  siftdb_write_options_set_sequence(numbered, &committed);
  CHECK_OK(siftdb_family_create(db, BYTES("nuts"), NULL, &family));
  for (int i = 0; i < 2; ++i)
    CHECK_OK(siftdb_put_if_absent(family, numbered, BYTES("pecan"), BYTES("brown"), &wrote));
  CHECK_OK(siftdb_snapshot_new(db, &snapshot));
  CHECK(!wrote && committed > start && committed == siftdb_snapshot_sequence(snapshot));
  siftdb_snapshot_free(snapshot);
  siftdb_write_options_free(numbered);

  CHECK_OK(siftdb_feed_next(feed, 0, &event));
  CHECK(event->kind == SIFTDB_FEED_CREATE_FAMILY &&
        Same(event->family, event->family_size, "nuts"));
  CHECK_OK(siftdb_feed_next(feed, 0, &event));
  CHECK(event->kind == SIFTDB_FEED_BATCH && event->sequence == committed &&
        event->mutation_count == 1);
  const siftdb_mutation put = event->mutations[0];
  CHECK(put.kind == SIFTDB_MUTATION_PUT && !put.has_deadline &&
        Same(put.family, put.family_size, "nuts"));
  CHECK(Same(put.key, put.key_size, "pecan") && Same(put.value, put.value_size, "brown"));
  CHECK_OK(siftdb_close(family));
  Discard(db);
  CHECK_ERROR(siftdb_feed_next(feed, 0, &event), SIFTDB_FAILED_PRECONDITION, "closed");
  siftdb_feed_free(feed);
}

void TestHistory(void) {
  ATransactionSeesItsWritesAcrossFamilies();
  ATransactionThatCannotBeWholeWritesNothing();
  TransactTriesAgainAfterAConflict();
  TheFeedTellsOfEachCommit();
}
