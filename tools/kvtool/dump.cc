#include "absl/strings/str_cat.h"
#include "table/table_cursor.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/operands.h"
#include "util/status.h"

namespace siftdb::tools {
namespace {

std::string_view KindName(internal::EntryKind kind) {
  switch (kind) {
    case internal::EntryKind::kDeletion:
      return "delete";
    case internal::EntryKind::kValue:
      return "put";
    case internal::EntryKind::kOperand:
      return "merge";
    case internal::EntryKind::kExpiringValue:
      return "put-until";
    case internal::EntryKind::kExpiringOperand:
      return "merge-until";
    case internal::EntryKind::kRangeDeletion:
      return "delete-range";
  }
  return "unknown";
}

std::string DescribeKind(const internal::Entry& entry) {
  const std::string name(KindName(entry.kind));
  return entry.expires() ? absl::StrCat(name, ":", internal::StoredTime(entry.deadline())) : name;
}

class DumpCommand final : public Command {
 public:
  Usage Describe() override {
    return {"dump",
            "Print a table's entries, deletions included",
            {table_.Describe()},
            "Each line is a key, a sequence number, a kind and a value, with tabs\n"
            "between them and escaped as by scan. A key's newest entry comes first.\n\n"
            "Example:\n  kvtool dump fruit/000007-5e1f09c2.sst"};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const auto table, table_.Open());
    internal::TableCursor cursor({});
    for (cursor.Seek(*table, ""); cursor.valid() && out.ok(); cursor.Next()) {
      cursor.row().ForEachEntry([&](const internal::Entry& entry) {
        out.PrintRow({cursor.key(), absl::StrCat(internal::Raw(entry.sequence)),
                      DescribeKind(entry), entry.payload()});
        return true;
      });
    }
    return cursor.status();
  }

 private:
  TableOperand table_;
};

}  // namespace

std::unique_ptr<Command> NewDumpCommand() { return std::make_unique<DumpCommand>(); }

}  // namespace siftdb::tools
