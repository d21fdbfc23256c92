#include "db/format/settings.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/format/key_errors.h"
#include "siftdb/family.h"
#include "siftdb/limits.h"
#include "util/base/status.h"
#include "util/filter/hash_filter.h"

namespace siftdb::internal {
namespace {

static_assert(Raw(Compression::kSnappy) == Raw(Codec::kSnappy) &&
              Raw(Compression::kZstd) == Raw(Codec::kZstd));

// Stands for `last_level_compression` being unset.
constexpr auto kSameCompression = Compression{0xff};

template <typename Value>
absl::Status BadOption(std::string_view name, const Value& value, std::string_view rule) {
  return absl::InvalidArgumentError(
      absl::StrCat(ToAbsl(name), " is ", value, "; it must be ", ToAbsl(rule)));
}

bool IsKnown(FilterKind kind) { return kind <= FilterKind::kAuto; }

FilterDesign DesignFor(FilterKind kind, int level) {
  if (kind == FilterKind::kAuto) return level > 0 ? FilterDesign::kFuse : FilterDesign::kBloom;
  const bool is_ribbon = kind == FilterKind::kRibbon ||
                         (kind == FilterKind::kRibbonInLastLevel && level == kLastLevel);
  return is_ribbon ? FilterDesign::kRibbon : FilterDesign::kBloom;
}
bool HasKnownCodecs(const FamilyOptions& options) {
  return std::max(options.compression.get(),
                  options.last_level_compression.value_or(Compression{})) <= Compression::kZstd;
}

}  // namespace

std::string OperatorName(const FamilyOptions& options) {
  return std::string(options.merge_operator != nullptr ? options.merge_operator->name() : "");
}

absl::StatusOr<FamilySettings> FamilySettings::With(const FamilyOptions& wanted) const {
  SIFTDB_RETURN_IF_ERROR(CheckFamilyOptions(wanted));
  return With(wanted, OperatorName(wanted));
}

absl::StatusOr<FamilySettings> FamilySettings::With(const FamilyOptions& wanted,
                                                    const std::string& operator_name) const {
  const FamilyOptions defaults;
  FamilySettings next = *this;
  const auto gives = [&](auto field) {
    return field(wanted).given() || field(wanted).get() != field(defaults).get();
  };
  const auto take = [&](auto field, bool is_displaced = false) {
    field(next.options) = field(gives(field) || is_displaced ? wanted : options).get();
  };
  const auto bits = [](auto& all) -> auto& { return all.filter.bits_per_key; };
  const auto length = [](auto& all) -> auto& { return all.filter.prefix_length; };
  const auto delimiter = [](auto& all) -> auto& { return all.filter.prefix_delimiter; };
  take(bits);
  // A stored rate would override the given bits, and the two kinds of prefix exclude each other.
  take(
      [](auto& all) -> auto& { return all.filter.false_positive_rate; }, gives(bits));
  take(length, gives(delimiter));
  take(delimiter, gives(length));
  take([](auto& all) -> auto& { return all.filter.kind; });
  take([](auto& all) -> auto& { return all.write_buffer_size; });
  take([](auto& all) -> auto& { return all.compression; });
  take([](auto& all) -> auto& { return all.last_level_compression; });
  take([](auto& all) -> auto& { return all.time_to_live; });
  take([](auto& all) -> auto& { return all.large_value_size; });
  if (wanted.merge_operator == nullptr) return next;

  if (!merge_operator_name.empty() && merge_operator_name != operator_name) {
    return absl::InvalidArgumentError("the family's merge operator is " +
                                      Quoted(merge_operator_name) + ", not " +
                                      Quoted(operator_name));
  }
  next.merge_operator_name = operator_name;
  next.options.merge_operator = wanted.merge_operator;
  return next;
}

absl::Status FamilySettings::MissingOperatorError() const {
  if (merge_operator_name.empty()) {
    return absl::FailedPreconditionError(
        "the family has no merge operator: set merge_operator in its options");
  }
  return absl::FailedPreconditionError("the merge operator " + Quoted(merge_operator_name) +
                                       " is needed: set merge_operator in the family's options");
}

void FamilySettings::AppendTo(std::string& out) const {
  const FilterOptions& filter = options.filter;
  AppendVarint(out, options.write_buffer_size);
  AppendDouble(out, filter.bits_per_key);
  AppendDouble(out, filter.false_positive_rate.value_or(0));
  AppendFixed(out, filter.kind.get());
  AppendVarint(out, filter.prefix_length);
  AppendString(out,
               filter.prefix_delimiter.has_value() ? std::string(1, *filter.prefix_delimiter) : "");
  AppendFixed(out, options.compression.get());
  AppendFixed(out, options.last_level_compression.value_or(kSameCompression));
  AppendVarint(out, options.time_to_live == kForever ? 0 : options.time_to_live.count());
  AppendString(out, merge_operator_name);
}

bool FamilySettings::operator==(const FamilySettings& other) const {
  FamilyOptions mine = options;
  mine.merge_operator = other.options.merge_operator;
  return mine == other.options && merge_operator_name == other.merge_operator_name;
}

absl::StatusOr<FamilySettings> FamilySettings::Read(ByteReader& reader) {
  FamilyOptions options;
  options.large_value_size = options.large_value_size.get();
  FilterOptions& filter = options.filter;
  options.write_buffer_size = reader.Varint();
  filter.bits_per_key = reader.Double();
  const double rate = reader.Double();
  filter.false_positive_rate = rate != 0 ? std::optional(rate) : std::nullopt;
  filter.kind = reader.Fixed<FilterKind>();
  filter.prefix_length = reader.Varint();
  const std::string_view delimiter = reader.String();
  filter.prefix_delimiter = delimiter.empty() ? std::nullopt : std::optional(delimiter.front());
  options.compression = reader.Fixed<Compression>();
  const auto last = reader.Fixed<Compression>();
  options.last_level_compression = last != kSameCompression ? std::optional(last) : std::nullopt;
  const uint64_t life = reader.Varint();
  options.time_to_live = life > 0 ? std::chrono::milliseconds(life) : kForever;
  const std::string_view name = reader.String();
  options.merge_operator = BuiltInOperator(name);

  if (!IsKnown(filter.kind) || !HasKnownCodecs(options)) {
    return absl::UnimplementedError(
        "the database uses an unknown codec or kind of filter: upgrade siftdb");
  }
  if (!CheckFamilyOptions(options).ok()) return absl::DataLossError("the manifest is malformed");
  return FamilySettings{std::move(options), std::string(name)};
}

// The comparisons are written so that NaN fails.
absl::Status CheckFilterOptions(const FilterOptions& filter) {
  if (!(filter.bits_per_key >= 0 && filter.bits_per_key <= kMaxFilterBitsPerKey)) {
    return BadOption("filter_bits_per_key", filter.bits_per_key.get(), "from 0 to 64");
  }
  if (const auto rate = filter.false_positive_rate;
      rate.has_value() && !(*rate >= kMinFalsePositiveRate && *rate < 1)) {
    return BadOption("filter_false_positive_rate", *rate, "at least 1e-9 and under 1");
  }
  if (!IsKnown(filter.kind))
    return BadOption("filter_kind", int{Raw(filter.kind.get())}, "a FilterKind");
  if (filter.prefix_length > (filter.prefix_delimiter.has_value() ? 0 : kMaxKeyBytes)) {
    return BadOption("prefix_length", filter.prefix_length.get(),
                     "at most 64 KiB, and 0 beside a prefix_delimiter");
  }
  return absl::OkStatus();
}

absl::Status CheckFamilyOptions(const FamilyOptions& options) {
  if (options.write_buffer_size < kMinWriteBufferBytes) {
    return BadOption("write_buffer_size", options.write_buffer_size.get(), "at least 64 KiB");
  }
  if (options.large_value_size < kMinLargeValueBytes)
    return BadOption("large_value_size", options.large_value_size.get(), "at least 64");
  if (!HasKnownCodecs(options))
    return BadOption("compression", "unknown", "kNone, kSnappy or kZstd");
  if (options.merge_operator != nullptr && options.merge_operator->name().empty()) {
    return BadOption("the merge operator's name", "empty", "something to recognise it by");
  }
  SIFTDB_RETURN_IF_ERROR(CheckTimeToLive(options.time_to_live));
  return CheckFilterOptions(options.filter);
}

absl::Status CheckTimeToLive(std::chrono::milliseconds time_to_live) {
  if (time_to_live.count() > 0) return absl::OkStatus();
  return BadOption("time_to_live", absl::StrCat(time_to_live.count(), " ms"),
                   "above zero, or kForever");
}

Codec CodecFor(const FamilyOptions& options, int level) {
  const Compression usual = options.compression;
  return Codec{Raw(level == kLastLevel ? options.last_level_compression.value_or(usual) : usual)};
}

FilterSpec FilterSpecFor(const FilterOptions& filter, int level) {
  FilterSpec spec{filter.bits_per_key,
                  DesignFor(filter.kind, level),
                  {static_cast<uint32_t>(filter.prefix_length), filter.prefix_delimiter}};
  if (filter.false_positive_rate.has_value()) {
    spec.bits_per_key =
        std::min(BitsForRate(spec.design, *filter.false_positive_rate), kMaxFilterBitsPerKey);
  }
  return spec;
}

}  // namespace siftdb::internal
