#include "db/recovery/salvage/stored_file.h"

#include <fcntl.h>

#include <algorithm>
#include <span>
#include <utility>

#include "util/base/status.h"
#include "util/fs/posix/files.h"
#include "util/fs/unheld_file.h"

namespace siftdb::internal {
namespace {

class SharedFile final : public ReadableFile {
 public:
  explicit SharedFile(std::shared_ptr<const ReadableFile> file) : file_(std::move(file)) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    return file_->ReadAt(offset, buffer);
  }
  absl::StatusOr<uint64_t> Size() const override { return file_->Size(); }

 private:
  const std::shared_ptr<const ReadableFile> file_;
};

}  // namespace

StoredFile StoredFile::At(const std::string& path) {
  absl::StatusOr<Descriptor> opened = Descriptor::Open(AT_FDCWD, path, O_RDONLY, path);
  if (!opened.ok()) return {path, {}, opened.status()};
  return {path, {}, NewPosixReadableFile(*std::move(opened), ReadMode::kCached)};
}

void StoredFile::GiveUpDescriptor() {
  if (!file.ok()) return;
  file = std::make_shared<UnheldFile>([path = path] {
    auto opened = At(path).file;
    if (absl::IsDataLoss(opened.status()))
      opened = absl::AbortedError("a writer has compacted " + path + " away");
    return opened;
  });
}

absl::StatusOr<ReadableContents> StoredFile::ReadWhatCanBe() const {
  SIFTDB_RETURN_IF_ERROR(file.status());
  absl::StatusOr<std::string> whole = ReadAll(**file);
  if (whole.ok()) return ReadableContents{*std::move(whole)};
  if (!IsDamage(whole.status())) return whole.status();

  constexpr size_t kSectorBytes = 4096;
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t size, (*file)->Size());
  ReadableContents contents{std::string(size, '\0')};
  bool last_was_read = true;
  for (size_t offset = 0; offset < size; offset += kSectorBytes) {
    const std::span sector(&contents.bytes[offset], std::min<size_t>(kSectorBytes, size - offset));
    const absl::Status read = (*file)->ReadAt(offset, sector).status();
    if (!read.ok() && last_was_read)
      contents.unreadable.push_back({path, offset, std::string(read.message())});
    last_was_read = read.ok();
  }
  return contents;
}

absl::StatusOr<std::unique_ptr<Table>> StoredTable::Open() const {
  SIFTDB_RETURN_IF_ERROR(file.status());
  SIFTDB_ASSIGN_OR_RETURN(
      auto table, Table::Open(std::make_unique<SharedFile>(*file), path, /*cache=*/nullptr));
  if (listed && listed->global_sequence != Sequence{})
    table->SetGlobals(listed->global_sequence, listed->global_deadline);
  if (!listed || table->file().footer().id == listed->id) return table;
  return InFile(absl::DataLossError("this is not the table that the manifest lists"), path,
                table->file().footer().properties.end());
}

}  // namespace siftdb::internal
