// One end of a pair of sockets, which carries whole messages between a parent and its child. Calls
// block. For one thread at a time.

#ifndef SIFTDB_BINDINGS_VALKEY_CHANNEL_H_
#define SIFTDB_BINDINGS_VALKEY_CHANNEL_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace siftdb::valkey {

struct Message {
  enum class Kind : uint8_t {
    kRequest,   // an id, answered with its chunks
    kAllSmall,  // answered with a chunk for each small collection, which begins with its id
    kChunk,
    kEnd,
    kError,
  };

  Kind kind;
  std::string_view body = {};
};

class Channel {
 public:
  static absl::StatusOr<std::pair<Channel, Channel>> CreatePair();

  Channel(Channel&& other) noexcept : socket_(std::exchange(other.socket_, -1)) {}
  ~Channel();

  // Messages wait until `Flush`, or until many do, since each send may wake the other process.
  absl::Status Send(const Message& message);
  absl::Status Flush();

  // The body is good until the next call. An error if the other end is closed.
  absl::StatusOr<Message> Receive();

 private:
  explicit Channel(int socket) : socket_(socket) {}

  absl::StatusOr<std::string_view> Take(size_t size_bytes);

  int socket_;
  std::string unsent_;
  std::string received_;  // of which [taken_, filled_) is yet to be returned
  size_t taken_ = 0;
  size_t filled_ = 0;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_CHANNEL_H_
