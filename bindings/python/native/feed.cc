// The change feed, as tuples for siftdb/feed.py to name.

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "bindings/python/native/bytes.h"
#include "bindings/python/native/module.h"
#include "bindings/python/native/session.h"
#include "siftdb/change_feed.h"

namespace siftdb::python {
namespace {

nb::tuple ToTuple(const Mutation& mutation) {
  std::optional<int64_t> deadline_ms;
  if (mutation.deadline.has_value()) deadline_ms = mutation.deadline->time_since_epoch().count();
  return nb::make_tuple(static_cast<int>(mutation.kind), ToText(mutation.family),
                        ToBytes(mutation.key), ToBytes(mutation.value), deadline_ms);
}

nb::tuple ToTuple(const FeedEvent& event) {
  nb::list mutations;
  for (const Mutation& mutation : event.mutations) mutations.append(ToTuple(mutation));
  return nb::make_tuple(static_cast<int>(event.kind), static_cast<uint64_t>(event.sequence),
                        ToText(event.family), mutations);
}

class Feed {
 public:
  Feed(const Database& database, uint64_t since, bool sync)
      : session_(database.session), feed_(OwnValue(session_->Run([&] {
          return session_->db().Changes(SequenceNumber{since}, {.sync = sync});
        }))) {}

  // `None` if no commit comes in time.
  nb::object Next(int64_t wait_ms) {
    session_->CheckUsable();
    const Owned<ChangeFeed> feed = feed_;  // in case another thread closes it
    if (feed == nullptr) Raise("ClosedError", "the change feed is closed");
    // An event is good only until the feed's next call, which must wait for the copy too.
    if (is_reading_) Raise("StateError", "the change feed is being read by another thread");
    is_reading_ = true;
    const absl::Cleanup done = [this] { is_reading_ = false; };
    const std::optional<FeedEvent> event =
        session_->Run([&] { return feed->Next(std::chrono::milliseconds(wait_ms)); });
    return event.has_value() ? nb::object(ToTuple(*event)) : nb::none();
  }

  void Close() { feed_.reset(); }

 private:
  std::shared_ptr<Session> session_;
  Owned<ChangeFeed> feed_;
  bool is_reading_ = false;
};

}  // namespace

void BindFeed(nb::module_& module) {
  nb::class_<Feed>(module, "Feed")
      .def(nb::init<const Database&, uint64_t, bool>())
      .def("next", &Feed::Next)
      .def("close", &Feed::Close);
}

}  // namespace siftdb::python
