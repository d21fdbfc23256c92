#include "siftdb/family.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "db/engine/engine.h"
#include "db/engine/stats.h"
#include "db/version/column_family.h"
#include "siftdb/key_space.h"
#include "siftdb/stats.h"
#include "util/base/status.h"

namespace siftdb {

Family::Family(std::shared_ptr<internal::Engine> engine,
               std::shared_ptr<internal::ColumnFamily> family)
    : KeySpace(std::move(engine), std::move(family)) {}

const std::string& Family::name() const { return family_->name(); }

absl::Status Family::Flush() {
  SIFTDB_RETURN_IF_ERROR(internal::Flush(*engine_, {family_}));
  return family_->is_open() ? absl::OkStatus() : family_->ClosedStatus();
}

absl::Status Family::Compact(std::optional<std::string_view> lower_bound,
                             std::optional<std::string_view> upper_bound,
                             const ProgressListener& listener) {
  return internal::Compact(*engine_, {family_}, {lower_bound.value_or(""), upper_bound}, listener);
}

Stats Family::GetStats() const { return internal::FamilyStats(*engine_, *family_); }

}  // namespace siftdb
