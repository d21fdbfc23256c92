#include "tools/report/listing.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/io/text/escape.h"
#include "tools/io/text/hex.h"
#include "tools/report/json.h"

namespace siftdb::tools {

std::string CountLine(uint64_t count, Spelling spelling) {
  return spelling.json ? absl::StrCat("{\"count\":", count, "}\n") : absl::StrCat(count, "\n");
}

absl::Status Listing::AddRow(std::span<const Item> row) {
  // A single field needs no lining up, and so need not wait for others.
  if (out_.is_terminal() && !spelling_.json && row.size() > 1) {
    std::vector<Cell> cells;
    for (const Item& item : row) {
      Cell& cell = cells.emplace_back(Cell{.human = ""});
      AppendSpelled(item, cell.human);
      cell.is_number = std::holds_alternative<uint64_t>(item.value);
      if (!std::holds_alternative<std::string_view>(item.value)) cell.tint = Tint::kFaint;
    }
    columns_.Add(std::move(cells));
    return out_.status();
  }
  line_ = spelling_.json ? "{" : "";
  for (const Item& item : row) {
    if (&item != row.data()) line_ += spelling_.json ? ',' : '\t';
    if (spelling_.json) absl::StrAppend(&line_, "\"", item.name, "\":");
    AppendSpelled(item, line_);
  }
  line_ += spelling_.json ? "}\n" : "\n";
  out_.Print(line_);
  return out_.status();
}

void Listing::AppendSpelled(const Item& item, std::string& line) const {
  const auto append = [&](std::string_view bytes) {
    if (spelling_.json) {
      line += JsonBytes(bytes);
    } else if (out_.is_terminal()) {
      AppendEscaped(bytes, line);
    } else {
      line += bytes;
    }
  };
  if (const auto* const bytes = std::get_if<std::string_view>(&item.value)) {
    spelling_.hex ? append(ToHex(*bytes)) : append(*bytes);
  } else if (const auto* const word = std::get_if<Word>(&item.value)) {
    append(word->text);
  } else if (const auto* const number = std::get_if<uint64_t>(&item.value)) {
    absl::StrAppend(&line, *number);
  } else if (spelling_.json) {
    line += "null";
  }
}

}  // namespace siftdb::tools
