// Prints keys, values and the like as they come, one row a line: lined up and escaped on a
// terminal, exactly and with tabs between them in a pipe, or as JSON Lines.

#ifndef SIFTDB_TOOLS_REPORT_LISTING_H_
#define SIFTDB_TOOLS_REPORT_LISTING_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "tools/io/text/output.h"
#include "tools/report/cell.h"
#include "tools/report/columns.h"

namespace siftdb::tools {

// What --count prints in place of a listing.
std::string CountLine(uint64_t count, Spelling spelling);

class Listing {
 public:
  // Unlike bytes, a word is never in hex.
  struct Word {
    std::string_view text;
  };

  struct Item {
    const char* name;  // as in a `Report`
    // Nothing is null in JSON, and otherwise an empty field.
    std::variant<std::monostate, std::string_view, Word, uint64_t> value;
  };

  // `out` must outlive it.
  Listing(Spelling spelling, Output& out) : spelling_(spelling), out_(out), columns_(out, "") {}

  // Fails once printing has.
  absl::Status AddRow(std::span<const Item> row);
  absl::Status Add(std::initializer_list<Item> row) { return AddRow(row); }

 private:
  void AppendSpelled(const Item& item, std::string& line) const;

  const Spelling spelling_;
  Output& out_;
  Columns columns_;
  std::string line_;  // kept for its memory
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_REPORT_LISTING_H_
