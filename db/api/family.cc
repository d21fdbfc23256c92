#include "siftdb/family.h"

#include <utility>

#include "db/engine.h"
#include "db/maintenance.h"
#include "db/stats.h"
#include "util/base/status.h"

namespace siftdb {

Family::Family(std::shared_ptr<internal::Engine> engine, std::shared_ptr<internal::Tree> tree)
    : KeySpace(std::move(engine), std::move(tree)) {}

const std::string& Family::name() const { return tree_->name(); }

absl::Status Family::Flush() {
  SIFTDB_RETURN_IF_ERROR(internal::Flush(*engine_, {tree_}));
  return tree_->is_open() ? absl::OkStatus() : tree_->ClosedStatus();
}

absl::Status Family::Compact(std::optional<std::string_view> lower_bound,
                             std::optional<std::string_view> upper_bound) {
  return internal::Compact(*engine_, tree_, {lower_bound.value_or(""), upper_bound});
}

Stats Family::GetStats() const { return internal::FamilyStats(*engine_, *tree_); }

}  // namespace siftdb
