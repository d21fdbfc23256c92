#include "tools/import/engine_library.h"

#include <dlfcn.h>

#include <filesystem>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace siftdb::tools {
namespace {

// Only a development package has the name without a version, and Debian's has the minor one too.
std::vector<std::string> UsualNames(SourceEngine engine) {
  if (engine == SourceEngine::kLevelDb)
    return {"libleveldb.so.1d", "libleveldb.so.1", "libleveldb.so"};
  std::vector<std::string> names;
  for (int major = 20; major >= 5; --major) {
    names.push_back(absl::StrCat("librocksdb.so.", major));
    for (int minor = 30; minor >= 0; --minor)
      names.push_back(absl::StrCat("librocksdb.so.", major, ".", minor));
  }
  names.emplace_back("librocksdb.so");
  return names;
}

std::string InstallAdvice(SourceEngine engine) {
  return absl::StrCat("install ",
                      engine == SourceEngine::kLevelDb
                          ? "LevelDB (Debian's libleveldb-dev)"
                          : "RocksDB 7.8 or later, as new as the one that wrote the source "
                            "(Debian's librocksdb-dev, or conda-forge's rocksdb)",
                      ", and if the system does not find its shared library, give --library FILE");
}

}  // namespace

absl::StatusOr<EngineLibrary> EngineLibrary::Load(SourceEngine engine,
                                                  const std::optional<std::string>& file) {
  std::error_code error;
  // The loader would not look in the working directory for a bare name.
  const std::vector<std::string> names =
      !file ? UsualNames(engine)
            : std::vector{std::filesystem::exists(*file, error)
                              ? std::filesystem::absolute(*file, error).native()
                              : *file};
  for (const std::string& name : names) {
    void* handle = dlopen(name.c_str(), RTLD_NOW);
    // One from another distribution, such as conda's, needs the newer C++ library that comes with
    // it. Only in a namespace of its own can that be loaded beside ours.
    if (handle == nullptr && file) handle = dlmopen(LM_ID_NEWLM, name.c_str(), RTLD_NOW);
    if (handle != nullptr) return EngineLibrary(engine, name, handle);
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "cannot load ", NameOf(engine), "'s library: ", dlerror(), "; ", InstallAdvice(engine)));
}

void* EngineLibrary::Find(const std::string& symbol) const {
  return dlsym(handle_, symbol.c_str());
}

EngineLibrary::Symbol EngineLibrary::Require(const std::string& function) {
  const std::string symbol = absl::StrCat(absl::AsciiStrToLower(NameOf(engine_)), "_", function);
  void* const address = Find(symbol);
  if (address == nullptr) {
    status_.Update(Unfit(absl::StrCat("lacks ", symbol, ", so it is too old or is not ",
                                      NameOf(engine_), "'s library")));
  }
  return {address};
}

absl::Status EngineLibrary::Unfit(const std::string& problem) const {
  return absl::FailedPreconditionError(
      absl::StrCat(file_, " ", problem, "; ", InstallAdvice(engine_)));
}

}  // namespace siftdb::tools
