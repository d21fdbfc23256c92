#include "db/api/open.h"

#include <utility>

#include "db/engine/engine.h"
#include "db/format/manifest_state.h"
#include "db/format/settings.h"
#include "db/recovery/open_directory.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

// `DB`'s constructor is private to all but this.
struct HandleMaker {
  static std::unique_ptr<DB> For(const std::shared_ptr<Engine>& engine) {
    return std::unique_ptr<DB>(new DB(engine));
  }
};

absl::StatusOr<std::unique_ptr<DB>> OpenDatabase(const std::filesystem::path& path,
                                                 const Options& options, Environment environment) {
  SIFTDB_ASSIGN_OR_RETURN(const auto engine, Engine::Open(path, options, std::move(environment)));
  return HandleMaker::For(engine);
}

absl::StatusOr<Options> ReadStoredOptions(const std::filesystem::path& path,
                                          FileSystem& file_system, Options options) {
  SIFTDB_ASSIGN_OR_RETURN(const ManifestState manifest, ReadManifestAt(file_system, path));
  SIFTDB_ASSIGN_OR_RETURN(const FamilySettings settings,
                          manifest.families.at(FamilyId::kDefault)
                              .settings.With({.merge_operator = options.merge_operator}));
  SetDefaultFamilyOptions(settings.options, options);
  options.history_bytes = manifest.history.limits.bytes;
  options.history_age = manifest.history.limits.age;
  return options;
}

}  // namespace siftdb::internal
