#include "db/format/wal_format.h"

#include <string>

#include "siftdb/limits.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;
using Kind = WalEvent::Kind;

TEST(WalEvent, ComesBackFromItsBytesAndFromNoOtherLength) {
  for (const WalEvent& event :
       {WalEvent{Kind::kIngest, FamilyId::kDefault, kMaxIngestFiles, "default"},
        WalEvent{Kind::kCreateFamily, FamilyId{0xffffffff}, 1, {"\0\xff", 2}},
        WalEvent{Kind::kDropFamily, FamilyId{1}, 1, ""}}) {
    const std::string bytes = event.Encode();
    EXPECT_EQ(WalEvent::Decode(bytes).value(), event);
    for (size_t size = 0; size < bytes.size(); ++size)
      EXPECT_TRUE(HasCode(WalEvent::Decode(bytes.substr(0, size)), StatusCode::kDataLoss)) << size;
    EXPECT_TRUE(HasCode(WalEvent::Decode(bytes + '\0'), StatusCode::kDataLoss));
  }
}

TEST(WalEvent, RefusesFieldsOutOfRange) {
  for (const WalEvent& event : {WalEvent{Kind{}, {}, 1, ""}, WalEvent{Kind::kIngest, {}, 0, ""},
                                WalEvent{Kind::kIngest, {}, kMaxIngestFiles + 1, ""},
                                WalEvent{Kind::kDropFamily, {}, 2, ""}}) {
    EXPECT_TRUE(HasCode(WalEvent::Decode(event.Encode()), StatusCode::kDataLoss));
  }
}

TEST(WalEvent, ALaterKindIsUnimplementedWhateverFollows) {
  for (const char* body : {"\4", "\xff and a layout of its own"})
    EXPECT_TRUE(HasCode(WalEvent::Decode(body), StatusCode::kUnimplemented, "upgrade"));
}

TEST(WalHeader, IsReadInBothVersionsAndNoLaterOne) {
  const auto header = [](uint32_t version) {
    return CloseEnvelope(std::string("\7\0\0\0\0\0\0\0", 8), {"", kWalFormat.magic, version});
  };
  EXPECT_EQ(EncodeWalHeader(WalId{7}), header(2));
  EXPECT_EQ(DecodeWalHeader(header(1)).value(), WalId{7});
  EXPECT_TRUE(HasCode(DecodeWalHeader(header(3)), StatusCode::kUnimplemented));
}

}  // namespace
}  // namespace siftdb::test
