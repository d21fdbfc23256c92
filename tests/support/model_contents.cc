#include "tests/support/model_contents.h"

#include <algorithm>
#include <optional>

namespace siftdb::test {

void ModelContents::Apply(const ModelChange& change, internal::WallTime deadline) {
  const auto& [kind, key, argument] = change;
  Model& values = MutableValues();
  switch (kind) {
    case ModelChange::Kind::kDelete:
      values.erase(key);
      expiring_.erase(key);
      return;
    case ModelChange::Kind::kDeleteRange:
      values.erase(values.lower_bound(key), values.lower_bound(argument));
      expiring_.erase(expiring_.lower_bound(key), expiring_.lower_bound(argument));
      return;
    case ModelChange::Kind::kPut:
      values[key] = argument;
      expiring_.erase(key);
      break;
    case ModelChange::Kind::kMerge:
      Merge(key, argument);
      break;
  }
  if (deadline != internal::kNever || expiring_.contains(key)) {
    expiring_[key].push_back({argument, deadline});
  }
}

void ModelContents::Expire(internal::WallTime now) {
  for (auto& [key, writes] : expiring_) {
    const auto newest_expired = std::find_if(
        writes.rbegin(), writes.rend(), [&](const Write& write) { return write.deadline <= now; });
    if (newest_expired == writes.rend()) continue;
    writes.erase(writes.begin(), newest_expired.base());
    MutableValues().erase(key);
    for (const Write& write : writes) Merge(key, write.argument);
  }
  std::erase_if(expiring_, [](const auto& entry) { return entry.second.empty(); });
}

void ModelContents::Merge(const std::string& key, const std::string& operand) {
  const auto [entry, is_new] = MutableValues().try_emplace(key);
  entry->second =
      MergedValue(operator_, key, is_new ? std::nullopt : std::optional(entry->second), operand);
}

Model& ModelContents::MutableValues() {
  if (values_.use_count() > 1) values_ = std::make_shared<Model>(*values_);
  return *values_;
}

}  // namespace siftdb::test
