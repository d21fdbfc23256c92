#include "absl/strings/str_cat.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/operands.h"
#include "tools/text/escape.h"
#include "tools/text/fields.h"
#include "util/status.h"

namespace siftdb::tools {
namespace {

using internal::BlockHandle;
using internal::Footer;
using internal::Raw;
using internal::Table;

void PrintFooter(const internal::TableFile& file, Output& out) {
  static_assert(internal::kTableFormat.version == 1, "print the version that the file has");
  out.Print("Footer\n");
  PrintField("format version", internal::kTableFormat.version, out);
  PrintField("table id", absl::Hex(Raw(file.footer().id), absl::kZeroPad16), out);
  PrintField("file bytes", file.size_bytes(), out);
}

void PrintLayout(const Table& table, Output& out) {
  const internal::TableFile& file = table.file();
  const auto print_part = [&](const std::string& name, const BlockHandle& part) {
    const double share = static_cast<double>(part.size) / static_cast<double>(file.size_bytes());
    out.Format("  %-24s%12d%12d%8.1f%%\n", name, part.offset, part.size, 100 * share);
  };
  out.Format("%-26s%12s%12s%9s\n", "Layout", "offset", "bytes", "share");
  print_part(absl::StrCat("data blocks (", table.index().block_count(), ")"),
             {0, file.data_bytes()});
  if (table.filter() != nullptr) print_part("filter block", file.footer().filter);
  print_part("index block", file.footer().index);
  print_part("properties", file.footer().properties);
  print_part("footer", {file.footer().properties.end(), Footer::kBytes});
}

void PrintProperties(const internal::TableProperties& properties, Output& out) {
  out.Print("Key range\n");
  PrintField("smallest key", Quoted(properties.smallest_key), out);
  PrintField("largest key", Quoted(properties.largest_key), out);
  out.Print("Properties\n");
  PrintField("keys", properties.key_count, out);
  PrintField("entries", properties.entry_count, out);
  PrintField("deletions", properties.deletion_count, out);
  PrintField("key bytes, uncompressed", properties.key_bytes, out);
  PrintField("value bytes, uncompressed", properties.value_bytes, out);
  PrintField("smallest sequence", Raw(properties.smallest_sequence), out);
  PrintField("largest sequence", Raw(properties.largest_sequence), out);
  PrintField("column family", Raw(properties.family), out);
}

void PrintFilter(const Table& table, Output& out) {
  out.Print("Filter\n");
  const internal::Bloom* filter = table.filter();
  PrintField("kind", filter != nullptr ? "Bloom" : "none", out);
  if (filter == nullptr) return;

  const internal::BloomShape& shape = filter->shape();
  const double bits_per_key = 8 * static_cast<double>(shape.size_bytes()) /
                              static_cast<double>(table.properties().key_count);
  PrintField("bytes", shape.size_bytes(), out);
  PrintField("bits per key", absl::StrFormat("%.2f", bits_per_key), out);
  PrintField("probes per key", int{shape.probes}, out);
  PrintField("cache lines per key", int{shape.lines_per_key}, out);
  PrintField("expected false-positive rate", Percent(filter->ExpectedRate()), out);
  PrintField("by the Bloom formula", Percent(internal::BloomFormulaRate(bits_per_key)), out);
}

class InspectCommand final : public Command {
 public:
  Usage Describe() override {
    return {"inspect",
            "Show a table's layout, key range, properties and filter",
            {table_.Describe()},
            "Reads no data blocks; verify checks those.\n\n"
            "Example:\n  kvtool inspect fruit/000007-5e1f09c2.sst"};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const auto table, table_.Open());
    PrintFooter(table->file(), out);
    PrintLayout(*table, out);
    PrintProperties(table->properties(), out);
    PrintFilter(*table, out);
    return absl::OkStatus();
  }

 private:
  TableOperand table_;
};

}  // namespace

std::unique_ptr<Command> NewInspectCommand() { return std::make_unique<InspectCommand>(); }

}  // namespace siftdb::tools
