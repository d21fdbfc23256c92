#include "util/base/envelope.h"

#include "absl/strings/str_cat.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::internal {

std::string CloseEnvelope(std::string payload, const EnvelopeFormat& format) {
  AppendFixed(payload, format.version);
  payload.append(format.magic);
  AppendFixed(payload, Checksum(payload, 0));
  return payload;
}

bool HasMagic(std::string_view sealed, const EnvelopeFormat& format) {
  return sealed.size() >= kEnvelopeBytes && sealed.substr(sealed.size() - 16, 8) == format.magic;
}

absl::StatusOr<std::string_view> OpenEnvelope(std::string_view sealed,
                                              const EnvelopeFormat& format) {
  const absl::string_view name = ToAbsl(format.name);
  if (!HasMagic(sealed, format)) {
    return absl::DataLossError(
        absl::StrCat("no siftdb ", name, " here: the file is cut short, damaged or not ours"));
  }
  const std::string_view checked = sealed.substr(0, sealed.size() - 8);
  if (LoadFixed<uint64_t>(sealed.data() + checked.size()) != Checksum(checked, 0)) {
    return absl::DataLossError(absl::StrCat("the ", name, " fails its checksum"));
  }
  const std::string_view payload = sealed.substr(0, sealed.size() - kEnvelopeBytes);
  const auto version = LoadFixed<uint32_t>(sealed.data() + payload.size());
  if (version > format.version) {
    return absl::UnimplementedError(absl::StrCat("the ", name, " has format version ", version,
                                                 ", and this siftdb reads up to ", format.version,
                                                 ": upgrade siftdb"));
  }
  return payload;
}

}  // namespace siftdb::internal
