#include "bindings/valkey/fork_bridge.h"

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "bindings/valkey/channel.h"
#include "bindings/valkey/server/api.h"
#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/coding.h"
#include "bindings/valkey/storage/small_collections.h"

namespace siftdb::valkey {
namespace {

// All collections at one moment.
class FrozenStore {
 public:
  explicit FrozenStore(Store& store) : db_(store.db.get()) {
    // Ahead of the snapshot, which then holds the whole of every copy that is not listed here.
    for (const std::shared_ptr<PendingCopy>& copy : store.janitor.copies()) {
      if (const std::optional<View> original = copy->original())
        unfilled_.emplace(copy->target(), *original);
    }
    snapshot_ = std::make_shared<Snapshot>(db_->GetSnapshot());
  }

  View Read(CollectionId id) const {
    const auto found = unfilled_.find(id);
    return found != unfilled_.end() ? found->second : View{db_, id, snapshot_};
  }

  // Each chunk is an id and that whole collection.
  absl::Status ExportSmall(ChunkSink sink) const {
    std::string chunk;
    return ExportSmallCollections(*db_, *snapshot_, [&](CollectionId id, std::string_view changes) {
      if (unfilled_.contains(id)) return absl::OkStatus();
      chunk.clear();
      AppendOrdered(chunk, static_cast<uint64_t>(id));
      return sink(chunk.append(changes));
    });
  }

 private:
  DB* db_;
  std::shared_ptr<const Snapshot> snapshot_;
  absl::flat_hash_map<CollectionId, View> unfilled_;
};

// Fork handlers take no arguments, so this is a global.
struct Bridge {
  Store& store;
  void (*on_error)(const absl::Status&);
  std::thread::id server_thread = std::this_thread::get_id();
  bool is_child = false;

  // From just before a fork until just after it, and in the child for good.
  absl::Status setup = absl::FailedPreconditionError("the fork was not by the server's thread");
  std::optional<FrozenStore> frozen = {};
  std::optional<Channel> parent_end = {};
  std::optional<Channel> child_end = {};

  // The child's. It asks for all the small collections when it has spent about as long on some.
  int64_t small_trips_left = 0;
  absl::flat_hash_map<CollectionId, std::string> small = {};
};

constinit Bridge* bridge = nullptr;

// Until the child exits, which closes its end.
absl::Status ServeChild(Channel& channel, const FrozenStore& frozen) {
  while (true) {
    SIFT_ASSIGN_OR_RETURN(const Message request, channel.Receive());
    const auto send = [&](std::string_view chunk) {
      return channel.Send({Message::Kind::kChunk, chunk});
    };
    const absl::Status read =
        request.kind == Message::Kind::kAllSmall
            ? frozen.ExportSmall(send)
            : frozen.Read(CollectionId{Decoder(request.body).ReadOrdered()}).Export(send);
    if (!read.ok()) bridge->on_error(read);
    SIFT_RETURN_IF_ERROR(channel.Send(read.ok() ? Message{Message::Kind::kEnd}
                                                : Message{Message::Kind::kError, CauseOf(read)}));
    SIFT_RETURN_IF_ERROR(channel.Flush());
  }
}

bool IsServerThread() {
  return !bridge->is_child && std::this_thread::get_id() == bridge->server_thread;
}

void BeforeFork() {
  if (!IsServerThread()) return;
  bridge->setup = Guarded([] {
    SIFT_ASSIGN_OR_RETURN(auto ends, Channel::CreatePair());
    bridge->frozen.emplace(bridge->store);
    bridge->small_trips_left = 16 + static_cast<int64_t>(bridge->store.ids.used_count() / 32);
    bridge->parent_end.emplace(std::move(ends.first));
    bridge->child_end.emplace(std::move(ends.second));
    return absl::OkStatus();
  });
}

void AfterForkInParent() {
  if (!IsServerThread() || !bridge->setup.ok()) return;
  const absl::Status started = Guarded([] {
    std::thread([channel = *std::move(bridge->parent_end),
                 frozen = *std::move(bridge->frozen)]() mutable {
      Guarded([&] { return ServeChild(channel, frozen); }).IgnoreError();
    }).detach();
    return absl::OkStatus();
  });
  if (!started.ok()) LogFailure("serve the forked child", started);
  bridge->frozen.reset();
  bridge->parent_end.reset();
  bridge->child_end.reset();
}

void AfterForkInChild() {
  bridge->is_child = true;
  bridge->parent_end.reset();  // or the child would not notice the parent's death
}

absl::Status AskParent(const Message& request, ChunkSink sink) {
  SIFT_RETURN_IF_ERROR(bridge->setup);
  if (!bridge->child_end.has_value()) return absl::UnavailableError("the parent offers no data");
  Channel& channel = *bridge->child_end;
  SIFT_RETURN_IF_ERROR(channel.Send(request));
  SIFT_RETURN_IF_ERROR(channel.Flush());
  while (true) {
    SIFT_ASSIGN_OR_RETURN(const Message reply, channel.Receive());
    if (reply.kind == Message::Kind::kEnd) return absl::OkStatus();
    if (reply.kind != Message::Kind::kChunk) return absl::InternalError(std::string(reply.body));
    SIFT_RETURN_IF_ERROR(sink(reply.body));
  }
}

}  // namespace

absl::Status BridgeForks(Store& store, void (*on_error)(const absl::Status&)) {
  bridge = new Bridge{store, on_error};
  const int error = pthread_atfork(BeforeFork, AfterForkInParent, AfterForkInChild);
  return absl::ErrnoToStatus(error, "watching for forks");
}

bool IsForkedChild() { return bridge != nullptr && bridge->is_child; }

absl::Status ExportFromParent(CollectionId id, ChunkSink sink) {
  if (const auto known = bridge->small.find(id); known != bridge->small.end())
    return sink(known->second);
  std::string request;
  AppendOrdered(request, static_cast<uint64_t>(id));
  size_t size_bytes = 0;
  SIFT_RETURN_IF_ERROR(AskParent({Message::Kind::kRequest, request}, [&](std::string_view chunk) {
    size_bytes += chunk.size();
    return sink(chunk);
  }));
  if (size_bytes > kSmallCollectionBytes || --bridge->small_trips_left != 0)
    return absl::OkStatus();
  // If this fails, the damage may be in no key that is saved. The others are asked for one by one.
  AskParent({Message::Kind::kAllSmall}, [](std::string_view chunk) {
    Decoder decoder(chunk);
    const CollectionId owner{decoder.ReadOrdered()};
    bridge->small.emplace(owner, decoder.rest());
    return absl::OkStatus();
  }).IgnoreError();
  return absl::OkStatus();
}

}  // namespace siftdb::valkey
