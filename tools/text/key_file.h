// Reads a text file of keys, one a line, as editors on any system save it. For one thread.
//
// A line ends at LF, CRLF, CR or the end of the file. Empty lines and a leading UTF-8 byte order
// mark are skipped; otherwise a key is never trimmed or recoded. No more than one key is held in
// memory, however long the lines are.

#ifndef SIFTDB_TOOLS_TEXT_KEY_FILE_H_
#define SIFTDB_TOOLS_TEXT_KEY_FILE_H_

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace siftdb::tools {

class KeyFile {
 public:
  // "-" is standard input.
  static absl::StatusOr<KeyFile> Open(const std::string& path);

  // False at the end. Errors name the file and the line. `OutOfRange` is a line too long for a key,
  // and reading may go on after it; any other error, such as for UTF-16, is final.
  absl::StatusOr<bool> Next(std::string& key);

 private:
  struct Closer {
    void operator()(std::FILE* file) const {
      if (file != stdin) std::fclose(file);
    }
  };

  KeyFile(std::FILE* file, std::string name) : file_(file), name_(std::move(name)) {}

  absl::Status ReadLine(std::string& line);
  std::string AtLine(std::string_view problem) const;

  std::unique_ptr<std::FILE, Closer> file_;
  std::string name_;
  uint64_t line_number_ = 0;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_TEXT_KEY_FILE_H_
