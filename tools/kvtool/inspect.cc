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
             {0, table.index().data_bytes()});
  if (const auto& handle = table.properties().prefix_filter)
    print_part("prefix filter block", *handle);
  if (file.footer().filter.size > 0) print_part("filter block", file.footer().filter);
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

void PrintFilter(const internal::TableFilters& filters, uint64_t key_count, Output& out) {
  out.Print("Filter\n");
  PrintField("kind", filters.keys.has_value() ? std::string(Name(filters.keys->design())) : "none",
             out);
  if (!filters.keys.has_value()) return;

  const internal::HashFilter& filter = *filters.keys;
  const double bits_per_key =
      8 * static_cast<double>(filter.size_bytes()) / static_cast<double>(key_count);
  PrintField("bytes", filter.size_bytes(), out);
  PrintField("bits per key", absl::StrFormat("%.2f", bits_per_key), out);
  if (const internal::Bloom* bloom = filter.bloom()) {
    PrintField("probes per key", int{bloom->shape().probes}, out);
    PrintField("cache lines per key", int{bloom->shape().lines_per_key}, out);
  }
  PrintField("expected false-positive rate", Percent(filter.ExpectedRate()), out);
  if (filter.bloom() == nullptr) return;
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
    SIFTDB_ASSIGN_OR_RETURN(const internal::TableFilters filters, table->ReadFilters());
    PrintFooter(table->file(), out);
    PrintLayout(*table, out);
    PrintProperties(table->properties(), out);
    PrintFilter(filters, table->properties().key_count, out);
    return absl::OkStatus();
  }

 private:
  TableOperand table_;
};

}  // namespace

std::unique_ptr<Command> NewInspectCommand() { return std::make_unique<InspectCommand>(); }

}  // namespace siftdb::tools
