// The shared library of LevelDB or RocksDB, loaded at run time and never unloaded.

#ifndef SIFTDB_TOOLS_IMPORT_ENGINE_LIBRARY_H_
#define SIFTDB_TOOLS_IMPORT_ENGINE_LIBRARY_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace siftdb::tools {

enum class SourceEngine { kLevelDb, kRocksDb };

inline std::string NameOf(SourceEngine engine) {
  return engine == SourceEngine::kLevelDb ? "LevelDB" : "RocksDB";
}

class EngineLibrary {
 public:
  // Becomes a pointer to a function of any type.
  struct Symbol {
    void* address;

    template <typename Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
  };

  // Without `file`, the newest that the system's loader finds.
  static absl::StatusOr<EngineLibrary> Load(SourceEngine engine,
                                            const std::optional<std::string>& file);

  // Null if it has no such symbol.
  void* Find(const std::string& symbol) const;

  // A function of the C interface, named without its "leveldb_" or "rocksdb_". If that is missing,
  // `status` fails from then on.
  Symbol Require(const std::string& function);
  const absl::Status& status() const { return status_; }

  // An error that names the library, then its problem, then what to install.
  absl::Status Unfit(const std::string& problem) const;

 private:
  EngineLibrary(SourceEngine engine, std::string file, void* handle)
      : engine_(engine), file_(std::move(file)), handle_(handle) {}

  SourceEngine engine_;
  std::string file_;
  void* handle_;
  absl::Status status_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IMPORT_ENGINE_LIBRARY_H_
