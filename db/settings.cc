#include "db/settings.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "siftdb/limits.h"
#include "util/base/status.h"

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

bool IsKnown(FilterKind kind) { return kind <= FilterKind::kRibbonInLastLevel; }
bool HasKnownCodecs(const FamilyOptions& options) {
  return std::max(options.compression, options.last_level_compression.value_or(Compression{})) <=
         Compression::kZstd;
}

// Calls `link` with each option of the default family, in both of its places.
template <typename Whole, typename Family, typename Link>
void ForEachOption(Whole& whole, Family& family, Link link) {
  link(whole.write_buffer_size, family.write_buffer_size);
  link(whole.filter_bits_per_key, family.filter.bits_per_key);
  link(whole.filter_false_positive_rate, family.filter.false_positive_rate);
  link(whole.filter_kind, family.filter.kind);
  link(whole.prefix_length, family.filter.prefix_length);
  link(whole.prefix_delimiter, family.filter.prefix_delimiter);
  link(whole.compression, family.compression);
  link(whole.last_level_compression, family.last_level_compression);
  link(whole.time_to_live, family.time_to_live);
  link(whole.merge_operator, family.merge_operator);
}

}  // namespace

absl::StatusOr<FamilySettings> FamilySettings::ReplacedBy(const FamilyOptions& wanted) const {
  SIFTDB_RETURN_IF_ERROR(CheckFamilyOptions(wanted));
  FamilySettings next{wanted, merge_operator_name};
  next.options.merge_operator = options.merge_operator;
  return next.WithOperator(wanted.merge_operator);
}

absl::StatusOr<FamilySettings> FamilySettings::WithOperator(
    std::shared_ptr<const MergeOperator> given) const {
  if (given == nullptr) return *this;
  FamilySettings next{options, std::string(given->name())};
  if (!merge_operator_name.empty() && merge_operator_name != next.merge_operator_name) {
    return absl::InvalidArgumentError(
        absl::StrCat("the family's merge operator is \"", absl::CHexEscape(merge_operator_name),
                     "\", not \"", absl::CHexEscape(next.merge_operator_name), "\""));
  }
  next.options.merge_operator = std::move(given);
  return next;
}

absl::Status FamilySettings::MissingOperatorError() const {
  if (merge_operator_name.empty()) {
    return absl::FailedPreconditionError(
        "the family has no merge operator: set merge_operator in its options");
  }
  return absl::FailedPreconditionError(
      absl::StrCat("the merge operator \"", absl::CHexEscape(merge_operator_name),
                   "\" is needed: set merge_operator in the family's options"));
}

void FamilySettings::AppendTo(std::string& out) const {
  const FilterOptions& filter = options.filter;
  AppendVarint(out, options.write_buffer_size);
  AppendDouble(out, filter.bits_per_key);
  AppendDouble(out, filter.false_positive_rate.value_or(0));
  AppendFixed(out, filter.kind);
  AppendVarint(out, filter.prefix_length);
  AppendString(out,
               filter.prefix_delimiter.has_value() ? std::string(1, *filter.prefix_delimiter) : "");
  AppendFixed(out, options.compression);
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
  FilterOptions& filter = options.filter;
  options.write_buffer_size = reader.Varint();
  filter.bits_per_key = reader.Double();
  if (const double rate = reader.Double(); rate != 0) filter.false_positive_rate = rate;
  filter.kind = reader.Fixed<FilterKind>();
  filter.prefix_length = reader.Varint();
  if (const std::string_view delimiter = reader.String(); !delimiter.empty())
    filter.prefix_delimiter = delimiter.front();
  options.compression = reader.Fixed<Compression>();
  if (const auto last = reader.Fixed<Compression>(); last != kSameCompression)
    options.last_level_compression = last;
  if (const uint64_t life = reader.Varint(); life > 0)
    options.time_to_live = std::chrono::milliseconds(life);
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
    return BadOption("filter_bits_per_key", filter.bits_per_key, "from 0 to 64");
  }
  if (const auto rate = filter.false_positive_rate;
      rate.has_value() && !(*rate >= kMinFalsePositiveRate && *rate < 1)) {
    return BadOption("filter_false_positive_rate", *rate, "at least 1e-9 and under 1");
  }
  if (!IsKnown(filter.kind)) return BadOption("filter_kind", int{Raw(filter.kind)}, "a FilterKind");
  if (filter.prefix_length > (filter.prefix_delimiter.has_value() ? 0 : kMaxKeyBytes)) {
    return BadOption("prefix_length", filter.prefix_length,
                     "at most 64 KiB, and 0 beside a prefix_delimiter");
  }
  return absl::OkStatus();
}

absl::Status CheckFamilyOptions(const FamilyOptions& options) {
  if (options.write_buffer_size < kMinWriteBufferBytes) {
    return BadOption("write_buffer_size", options.write_buffer_size, "at least 64 KiB");
  }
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

FamilyOptions DefaultFamilyOptions(const Options& options) {
  FamilyOptions family;
  ForEachOption(options, family, [](const auto& from, auto& to) { to = from; });
  return family;
}

void SetDefaultFamilyOptions(const FamilyOptions& family, Options& options) {
  ForEachOption(options, family, [](auto& to, const auto& from) { to = from; });
}

Codec CodecFor(const FamilyOptions& options, int level) {
  const Compression last = options.last_level_compression.value_or(options.compression);
  return Codec{Raw(level == kLastLevel ? last : options.compression)};
}

FilterSpec FilterSpecFor(const FilterOptions& filter, int level) {
  const bool ribbon = filter.kind == FilterKind::kRibbon ||
                      (filter.kind == FilterKind::kRibbonInLastLevel && level == kLastLevel);
  FilterSpec spec{filter.bits_per_key,
                  ribbon ? FilterDesign::kRibbon : FilterDesign::kBloom,
                  {static_cast<uint32_t>(filter.prefix_length), filter.prefix_delimiter}};
  if (filter.false_positive_rate.has_value()) {
    spec.bits_per_key =
        std::min(BitsForRate(spec.design, *filter.false_positive_rate), kMaxFilterBitsPerKey);
  }
  return spec;
}

}  // namespace siftdb::internal
