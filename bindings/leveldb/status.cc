#include "bindings/leveldb/status.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <system_error>

namespace {

// The inline parts of `leveldb::Status` fix the layout of its state: the size of the message, a
// byte for the kind, and the message.
constexpr size_t kKindOffset = sizeof(uint32_t);
constexpr size_t kMessageOffset = kKindOffset + 1;

std::string_view MessageIn(const char* state) {
  uint32_t size_bytes;
  std::memcpy(&size_bytes, state, sizeof size_bytes);
  return {state + kMessageOffset, size_bytes};
}

}  // namespace

namespace leveldb {

Status::Status(Code code, const Slice& msg, const Slice& msg2) {
  using siftdb::drop_in::ToView;
  const std::array<std::string_view, 3> parts = {ToView(msg), msg2.empty() ? "" : ": ",
                                                 ToView(msg2)};
  const auto size_bytes = static_cast<uint32_t>(msg.size() + parts[1].size() + msg2.size());
  char* const state = new char[kMessageOffset + size_bytes];
  std::memcpy(state, &size_bytes, sizeof size_bytes);
  state[kKindOffset] = static_cast<char>(code);
  char* end = state + kMessageOffset;
  for (const std::string_view part : parts) end = std::ranges::copy(part, end).out;
  state_ = state;
}

const char* Status::CopyState(const char* s) {
  const size_t size_bytes = kMessageOffset + MessageIn(s).size();
  return static_cast<const char*>(std::memcpy(new char[size_bytes], s, size_bytes));
}

// Programs parse these beginnings. In C they are the only way to tell the kinds apart.
std::string Status::ToString() const {
  if (ok()) return "OK";
  std::string text = IsNotFound()            ? "NotFound: "
                     : IsCorruption()        ? "Corruption: "
                     : IsNotSupportedError() ? "Not implemented: "
                     : IsInvalidArgument()   ? "Invalid argument: "
                                             : "IO error: ";
  return text.append(MessageIn(state_));
}

}  // namespace leveldb

namespace siftdb::drop_in {

leveldb::Status ToLevelDb(const absl::Status& status) {
  const leveldb::Slice message(status.message().data(), status.message().size());
  switch (status.code()) {
    case absl::StatusCode::kOk:
      return {};
    case absl::StatusCode::kNotFound:
      return leveldb::Status::NotFound({});
    case absl::StatusCode::kDataLoss:
      return leveldb::Status::Corruption(message);
    case absl::StatusCode::kUnimplemented:
      return leveldb::Status::NotSupported(message);
    case absl::StatusCode::kInvalidArgument:
      return leveldb::Status::InvalidArgument(message);
    default:
      return leveldb::Status::IOError(message);
  }
}

leveldb::Status FileError(const std::string& path, int number) {
  const auto make = number == ENOENT ? leveldb::Status::NotFound : leveldb::Status::IOError;
  return make(path, std::generic_category().message(number));
}

}  // namespace siftdb::drop_in
