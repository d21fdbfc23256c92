#include "siftdb/family.h"

#include "db/engine.h"
#include "db/maintenance.h"
#include "db/stats.h"
#include "util/status.h"

namespace siftdb {

const std::string& Family::name() const { return tree()->name(); }

absl::Status Family::Flush() {
  SIFTDB_RETURN_IF_ERROR(internal::Flush(*engine(), {tree()}));
  return tree()->is_open() ? absl::OkStatus() : tree()->ClosedStatus();
}

absl::Status Family::Compact(std::optional<std::string_view> lower_bound,
                             std::optional<std::string_view> upper_bound) {
  return internal::Compact(*engine(), tree(), {lower_bound.value_or(""), upper_bound});
}

Stats Family::GetStats() const { return internal::FamilyStats(*engine(), *tree()); }

}  // namespace siftdb
