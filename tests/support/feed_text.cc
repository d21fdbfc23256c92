#include "tests/support/feed_text.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace siftdb::test {
namespace {

void AppendMutationText(std::string* text, const Mutation& mutation) {
  constexpr std::array kKinds = {"put ", "delete ", "delete_range ", "merge "};
  if (mutation.family != kDefaultFamily) text->append(mutation.family).append(": ");
  text->append(kKinds.at(static_cast<size_t>(mutation.kind))).append(mutation.key);
  if (mutation.kind != Mutation::Kind::kDelete) text->append(" ").append(mutation.value);
  if (mutation.deadline)
    absl::StrAppend(text, " until ", mutation.deadline->time_since_epoch().count());
}

}  // namespace

std::string Drain(ChangeFeed& feed) {
  constexpr std::array kKinds = {" ", " create ", " drop ", " ingest ", " unlogged"};
  for (std::string text;;) {
    const absl::StatusOr<std::optional<FeedEvent>> next = feed.Next();
    if (!next.ok()) return text + next.status().ToString();
    const std::optional<FeedEvent>& event = *next;
    if (!event.has_value()) return text;
    absl::StrAppend(&text, static_cast<uint64_t>(event->sequence),
                    kKinds.at(static_cast<size_t>(event->kind)), std::string(event->family),
                    absl::StrJoin(event->mutations, ", ", AppendMutationText), "\n");
  }
}

std::string ChangesSince(DB& db, SequenceNumber since, const FeedOptions& options) {
  absl::StatusOr<ChangeFeed> feed = db.Changes(since, options);
  return feed.ok() ? Drain(*feed) : feed.status().ToString();
}

}  // namespace siftdb::test
