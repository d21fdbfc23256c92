// A change feed as text, a line for each event: "4 put a 1, sums: merge n 2 until 1577836800005".

#ifndef SIFTDB_TESTS_SUPPORT_FEED_TEXT_H_
#define SIFTDB_TESTS_SUPPORT_FEED_TEXT_H_

#include <string>

#include "siftdb/db.h"

namespace siftdb::test {

// All that it has now, and then the error if there is one.
std::string Drain(ChangeFeed& feed);

std::string ChangesSince(DB& db, SequenceNumber since, const FeedOptions& options = {});

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_FEED_TEXT_H_
