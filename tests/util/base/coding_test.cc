// Bytes as they are stored: integers, strings, envelopes and compressed blocks.

#include "util/base/coding.h"

#include <cerrno>
#include <string>
#include <thread>
#include <utility>

#include "tests/support/model_generator.h"
#include "tests/support/status_matchers.h"
#include "util/base/compression.h"
#include "util/base/envelope.h"
#include "util/base/hash.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;

constexpr EnvelopeFormat kSampleFormat = {"sample", "sample.1", 3};

TEST(Coding, StoresLowBitsFirst) {
  std::string bytes;
  AppendFixed(bytes, uint32_t{0x04030201});
  AppendVarint(bytes, 300);
  AppendString(bytes, "xyz");
  EXPECT_EQ(bytes, "\x01\x02\x03\x04\xac\x02\x03xyz");
}

TEST(Coding, VarintsOfEveryWidthComeBack) {
  for (int bit = 0; bit < 64; ++bit) {
    const uint64_t power = uint64_t{1} << bit;
    for (const uint64_t value : {power - 1, power, power | (power - 1)}) {
      std::string bytes;
      AppendVarint(bytes, value);
      EXPECT_EQ(bytes.size(), VarintSize(value)) << value;
      ByteReader reader(bytes);
      EXPECT_EQ(reader.Varint(), value);
      EXPECT_TRUE(reader.finished()) << value;
    }
  }
}

TEST(ByteReader, NoticesEveryTruncationAndAnyLeftover) {
  std::string bytes;
  AppendFixed(bytes, uint64_t{7});
  AppendVarint(bytes, uint64_t{1} << 40);
  AppendString(bytes, "text");
  const size_t whole = bytes.size();
  bytes += '!';
  for (size_t size = 0; size <= bytes.size(); ++size) {
    ByteReader reader(std::string_view(bytes).substr(0, size));
    reader.Fixed<uint64_t>();
    reader.Varint();
    EXPECT_EQ(reader.String(), size >= whole ? "text" : "") << size;
    EXPECT_EQ(reader.ok(), size >= whole) << size;
    EXPECT_EQ(reader.finished(), size == whole) << size;
  }
}

TEST(ByteReader, GivesNothingAfterAFailure) {
  ByteReader reader("abc");
  EXPECT_EQ(reader.Bytes(~uint64_t{0}), "");
  EXPECT_EQ(reader.Fixed<uint8_t>(), 0);
  EXPECT_EQ(reader.Rest(), "");
  EXPECT_FALSE(reader.ok());
}

TEST(ByteReader, RefusesAnEndlessVarint) {
  const std::string bytes = std::string(kMaxVarintBytes, '\x80') + '\x01';
  ByteReader reader(bytes);
  EXPECT_EQ(reader.Varint(), 0);
  EXPECT_FALSE(reader.ok());
}

TEST(ByteReader, RefusesACountThatTheBytesCannotHold) {
  EXPECT_EQ(ByteReader("\x03uvwxyz").Count(2), 3);
  ByteReader reader("\x03vwxyz");
  EXPECT_EQ(reader.Count(2), 0);
  EXPECT_FALSE(reader.ok());
}

// Stored filters and checksums depend on it. The number is the reference value for XXH3.
TEST(Hash, IsXxh3) {
  EXPECT_EQ(Raw(HashKey("")), 0x2d06800538d394c2);
  EXPECT_EQ(Checksum("", 0), 0x2d06800538d394c2);
  EXPECT_NE(Checksum("bytes", 1), Checksum("bytes", 2));
}

TEST(Envelope, GivesBackThePayload) {
  for (const std::string payload : {"", "payload"}) {
    const std::string sealed = CloseEnvelope(payload, kSampleFormat);
    EXPECT_EQ(sealed.size(), payload.size() + kEnvelopeBytes);
    ASSERT_OK_AND_ASSIGN(const std::string_view unsealed, OpenEnvelope(sealed, kSampleFormat));
    EXPECT_EQ(unsealed, payload);
  }
}

TEST(Envelope, TakesAnyFlippedBitOrTruncationForDamage) {
  const std::string sealed = CloseEnvelope("payload", kSampleFormat);
  for (size_t bit = 0; bit < 8 * sealed.size(); ++bit) {
    std::string flipped = sealed;
    flipped[bit / 8] ^= 1 << bit % 8;
    EXPECT_TRUE(HasCode(OpenEnvelope(flipped, kSampleFormat), StatusCode::kDataLoss, "sample"))
        << bit;
    EXPECT_TRUE(
        HasCode(OpenEnvelope(sealed.substr(0, bit / 8), kSampleFormat), StatusCode::kDataLoss));
  }
}

TEST(Envelope, ReadsOlderVersionsButNoNewerOneAndNoOtherFormat) {
  const std::string sealed = CloseEnvelope("payload", kSampleFormat);
  EXPECT_OK(OpenEnvelope(sealed, {"sample", "sample.1", 4}));
  EXPECT_TRUE(HasCode(OpenEnvelope(sealed, {"sample", "sample.1", 2}), StatusCode::kUnimplemented));
  EXPECT_TRUE(HasCode(OpenEnvelope(sealed, {"other", "other..1", 3}), StatusCode::kDataLoss));
}

TEST(Compression, IsUsedOnlyWhereWantedAndWorthwhile) {
  const struct {
    Codec wanted;
    std::string raw;
    Codec used;
  } cases[] = {
      {Codec::kSnappy, std::string(1 << 20, '\0'), Codec::kSnappy},  // as dense as Snappy gets
      {Codec::kSnappy, ModelGenerator(1).Bytes(4096), Codec::kNone},
      {Codec::kSnappy, "", Codec::kNone},
      {Codec::kZstd, std::string(16 << 20, '\0'), Codec::kZstd},
      {Codec::kZstd, std::string(100, 'x'), Codec::kZstd},
      {Codec::kZstd, ModelGenerator(1).Bytes(4096), Codec::kNone},
      {Codec::kZstd, "", Codec::kNone},
      {Codec::kNone, std::string(4096, 'x'), Codec::kNone},
  };
  for (const auto& [wanted, raw, used] : cases) {
    std::string out = "kept";
    ASSERT_EQ(AppendCompressed(wanted, raw, out), used) << raw.size();
    ASSERT_TRUE(out.starts_with("kept"));
    const std::string stored = out.substr(4);
    EXPECT_TRUE(used == Codec::kNone ? stored == raw : stored.size() < raw.size());

    ASSERT_OK_AND_ASSIGN(const size_t size, UncompressedSize(used, stored));
    std::string restored(size, '?');
    EXPECT_OK(Uncompress(used, stored, restored));
    EXPECT_TRUE(restored == raw);
  }
}

TEST(Compression, RefusesWhatCannotBeUncompressed) {
  std::string boastful;
  AppendVarint(boastful, 1 << 30);
  EXPECT_TRUE(HasCode(UncompressedSize(Codec::kSnappy, boastful), StatusCode::kDataLoss));
  EXPECT_TRUE(HasCode(UncompressedSize(Codec::kSnappy, ""), StatusCode::kDataLoss));
  EXPECT_TRUE(HasCode(UncompressedSize(Codec{200}, "bytes"), StatusCode::kUnimplemented, "200"));

  // A Zstandard frame's magic number, then a header that claims 1 GiB, or no size at all.
  for (const std::string& header : {std::string("\xa0\0\0\0\x40", 5), std::string(5, '\0')}) {
    EXPECT_TRUE(HasCode(UncompressedSize(Codec::kZstd, "\x28\xb5\x2f\xfd" + header),
                        StatusCode::kDataLoss));
  }
  EXPECT_TRUE(HasCode(UncompressedSize(Codec::kZstd, ""), StatusCode::kDataLoss));

  for (const Codec codec : {Codec::kSnappy, Codec::kZstd}) {
    std::string raw(1000, 'x');
    std::string stored;
    ASSERT_EQ(AppendCompressed(codec, raw, stored), codec);
    EXPECT_TRUE(HasCode(Uncompress(codec, stored.substr(0, stored.size() - 1), raw),
                        StatusCode::kDataLoss));
    EXPECT_OK(Uncompress(codec, stored, raw));
  }
}

TEST(Compression, ThreadsNeverShareAZstdContext) {
  std::vector<std::jthread> threads;
  for (uint64_t seed = 0; seed < 6; ++seed) {
    threads.emplace_back([seed] {
      const std::string raw = ModelGenerator(seed).Bytes(2000) + std::string(2000, 'x');
      for (int round = 0; round < 200; ++round) {
        std::string stored;
        std::string restored(raw.size(), '?');
        ASSERT_EQ(AppendCompressed(Codec::kZstd, raw, stored), Codec::kZstd);
        ASSERT_OK(Uncompress(Codec::kZstd, stored, restored));
        ASSERT_TRUE(restored == raw);
      }
    });
  }
}

TEST(Errors, NameThePlaceAndNeverSayNotFound) {
  for (const auto& [error, code] : {std::pair{ENOENT, StatusCode::kDataLoss},
                                    {EACCES, StatusCode::kPermissionDenied},
                                    {EROFS, StatusCode::kPermissionDenied},
                                    {ENOSPC, StatusCode::kResourceExhausted},
                                    {EMFILE, StatusCode::kResourceExhausted},
                                    {EIO, StatusCode::kInternal}}) {
    EXPECT_TRUE(HasCode(SystemError(error, "read", "/a/b"), code, "cannot read /a/b"));
  }
  EXPECT_TRUE(HasCode(InFile(absl::DataLossError("bad"), "/a/b", 12), StatusCode::kDataLoss,
                      "/a/b, offset 12: bad"));
  EXPECT_OK(InFile(absl::OkStatus(), "/a/b", 12));
}

}  // namespace
}  // namespace siftdb::test
