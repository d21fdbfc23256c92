#include "db/format/manifest_edit.h"

#include <string>

#include "tests/db/format/manifest_samples.h"
#include "tests/support/status_matchers.h"
#include "util/base/coding.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;

// The sample edit with one more field, ahead of the one at `position`.
std::string WithField(size_t position, uint64_t tag, std::string_view body) {
  const std::string sample = EncodeEdit(SampleEdit());
  ByteReader reader(sample);
  std::string bytes;
  AppendVarint(bytes, reader.Varint() + 1);
  for (size_t i = 0; i < position; ++i) {
    AppendVarint(bytes, reader.Varint());
    AppendString(bytes, reader.String());
  }
  AppendVarint(bytes, tag);
  AppendString(bytes, body);
  return bytes.append(reader.Rest());
}

size_t SampleFieldCount() { return ByteReader(EncodeEdit(SampleEdit())).Varint(); }

TEST(ManifestEdit, ComesBackFromItsBytes) {
  const ManifestEdit empty_name = {.families = {{FamilyId{3}, "", {}, Sequence{}}}};
  for (const ManifestEdit& edit : {ManifestEdit(), SampleEdit(), empty_name}) {
    ASSERT_OK_AND_ASSIGN(const ManifestEdit decoded, ManifestEdit::Decode(EncodeEdit(edit)));
    EXPECT_EQ(decoded, edit);
  }
}

TEST(ManifestEdit, RefusesBytesOfAnyOtherLength) {
  const std::string bytes = EncodeEdit(SampleEdit());
  for (size_t size = 0; size < bytes.size(); ++size)
    ASSERT_TRUE(HasCode(ManifestEdit::Decode(bytes.substr(0, size)), StatusCode::kDataLoss))
        << size;
  EXPECT_TRUE(HasCode(ManifestEdit::Decode(bytes + '\0'), StatusCode::kDataLoss));
}

TEST(ManifestEdit, SkipsAnUnknownEvenFieldAnywhere) {
  for (size_t position = 0; position <= SampleFieldCount(); ++position) {
    for (const uint64_t tag : {uint64_t{4}, uint64_t{20}, ~uint64_t{1}}) {
      ASSERT_OK_AND_ASSIGN(const ManifestEdit decoded,
                           ManifestEdit::Decode(WithField(position, tag, "\xff\xff\xff")));
      EXPECT_EQ(decoded, SampleEdit()) << tag << " at " << position;
    }
  }
}

TEST(ManifestEdit, RefusesAnUnknownOddFieldAnywhere) {
  for (size_t position = 0; position <= SampleFieldCount(); ++position) {
    for (const uint64_t tag : {uint64_t{31}, uint64_t{33}, ~uint64_t{0}}) {
      EXPECT_TRUE(HasCode(ManifestEdit::Decode(WithField(position, tag, "")),
                          StatusCode::kUnimplemented, std::to_string(tag) + ": upgrade"));
    }
  }
}

TEST(ManifestEdit, RefusesAKnownFieldThatIsShortLongOrOutOfPlace) {
  constexpr uint64_t kRemovedTable = 15;
  const size_t last = SampleFieldCount();
  ASSERT_OK(ManifestEdit::Decode(WithField(last, kRemovedTable, "\1")));
  for (const std::string& bytes :
       {WithField(last, kRemovedTable, ""), WithField(last, kRemovedTable, "\1\1"),
        WithField(0, kRemovedTable, "\1")}) {
    EXPECT_TRUE(HasCode(ManifestEdit::Decode(bytes), StatusCode::kDataLoss));
  }
}

}  // namespace
}  // namespace siftdb::test
