#include "bindings/valkey/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/coding.h"

namespace siftdb::valkey {
namespace {

constexpr size_t kChannelBufferBytes = size_t{256} << 10;

}  // namespace

absl::StatusOr<std::pair<Channel, Channel>> Channel::CreatePair() {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    return absl::ErrnoToStatus(errno, "making sockets for the child");
  return std::pair(Channel(sockets[0]), Channel(sockets[1]));
}

Channel::~Channel() {
  if (socket_ >= 0) close(socket_);
}

absl::Status Channel::Send(const Message& message) {
  AppendOrdered(unsent_, message.body.size() << 8 | static_cast<uint64_t>(message.kind));
  unsent_ += message.body;
  return unsent_.size() < kChannelBufferBytes / 2 ? absl::OkStatus() : Flush();
}

absl::Status Channel::Flush() {
  for (std::string_view rest = unsent_; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return absl::UnavailableError("the other process has gone");
    if (sent > 0) rest.remove_prefix(sent);
  }
  unsent_.clear();
  return absl::OkStatus();
}

absl::StatusOr<Message> Channel::Receive() {
  SIFT_ASSIGN_OR_RETURN(const std::string_view encoded, Take(sizeof(uint64_t)));
  const uint64_t header = Decoder(encoded).ReadOrdered();
  SIFT_ASSIGN_OR_RETURN(const std::string_view body, Take(header >> 8));
  return Message{static_cast<Message::Kind>(header & 0xff), body};
}

absl::StatusOr<std::string_view> Channel::Take(size_t size_bytes) {
  if (filled_ - taken_ < size_bytes) {
    std::memmove(received_.data(), received_.data() + taken_, filled_ - taken_);
    filled_ -= std::exchange(taken_, 0);
    received_.resize(std::max({received_.size(), size_bytes, kChannelBufferBytes}));
  }
  while (filled_ - taken_ < size_bytes) {
    const ssize_t count = recv(socket_, &received_[filled_], received_.size() - filled_, 0);
    if (count > 0) {
      filled_ += count;
    } else if (count == 0 || errno != EINTR) {
      return absl::UnavailableError("the other process has gone");
    }
  }
  return std::string_view(received_).substr(std::exchange(taken_, taken_ + size_bytes), size_bytes);
}

}  // namespace siftdb::valkey
