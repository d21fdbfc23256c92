#include "table/format/table_filters.h"

#include <cstddef>
#include <utility>

#include "siftdb/limits.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {

std::string PrefixFilter::Encode() const {
  std::string out;
  AppendVarint(out, rule.length);
  AppendString(out, rule.delimiter.has_value() ? std::string(1, *rule.delimiter) : "");
  return out + prefixes.Encode();
}

absl::StatusOr<PrefixFilter> PrefixFilter::Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  const uint64_t length = reader.Varint();
  const std::string_view delimiter = reader.String();
  if (!reader.ok() || length > kMaxKeyBytes || delimiter.size() != (length == 0 ? 1 : 0)) {
    return absl::DataLossError("the prefix filter is malformed");
  }
  PrefixRule rule{.length = static_cast<uint32_t>(length)};
  if (!delimiter.empty()) rule.delimiter = delimiter.front();
  SIFTDB_ASSIGN_OR_RETURN(HashFilter prefixes, HashFilter::Decode(reader.Rest()));
  return PrefixFilter{rule, std::move(prefixes)};
}

std::optional<bool> TableFilters::MayHavePrefix(std::string_view prefix) const {
  if (!prefixes.has_value()) return std::nullopt;
  const std::optional<std::string_view> whole = prefixes->rule.PrefixOf(prefix);
  if (!whole.has_value()) return std::nullopt;
  return prefixes->prefixes.MayContain(HashKey(*whole));
}

void FilterBuilder::Hashes::Grow() {
  // A small table needs no mapping, and a mapping costs only the pages that are filled.
  const size_t count = empty() ? size_t{1} << 11 : size_t{1} << 17;
  end_ = reinterpret_cast<KeyHash*>(buffers_.emplace_back(count * sizeof(KeyHash)).data());
  limit_ = end_ + count;
  pieces_.emplace_back(end_, end_);
}

void FilterBuilder::AddPrefixOf(std::string_view key) {
  const std::optional<std::string_view> prefix = spec_.prefix.PrefixOf(key);
  if (!prefix.has_value()) return;
  const KeyHash hash = HashKey(*prefix);
  if (prefix_hashes_.empty() || prefix_hashes_.back() != hash) prefix_hashes_.Add(hash);
}

TableFilters FilterBuilder::Finish(uint64_t seed) {
  const auto build = [&](Hashes& hashes) {
    return HashFilter::Build(spec_.design, std::exchange(hashes, {}).pieces(), spec_.bits_per_key,
                             seed);
  };
  TableFilters filters;
  if (!key_hashes_.empty()) filters.keys.emplace(build(key_hashes_));
  if (!prefix_hashes_.empty())
    filters.prefixes.emplace(PrefixFilter{spec_.prefix, build(prefix_hashes_)});
  return filters;
}

}  // namespace siftdb::internal
