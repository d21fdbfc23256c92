#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"

namespace siftdb::tools {

absl::Status RunFilterInspect(Parser parse, Output& out) {
  std::string path;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(parse({"filter inspect",
                                "Show a filter's kind, size, keys and rate",
                                {FilterOperand(&path)},
                                "Checks the file's checksum too.\n\n"
                                "Example:\n  kvtool filter inspect words.filter",
                                {JsonFlag(&spelling)}}));

  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<Filter> filter, ReadFilter(path));
  const uint64_t count = filter->EstimatedCount();
  Report::Row fields = {{"kind", Cell::Text(filter->kind())},
                        {"bytes", Cell::Bytes(filter->size_bytes())},
                        {"capacity", Cell::Count(filter->capacity())},
                        {"estimated_keys", Cell::Count(count)},
                        {"bits_per_key", Cell::BitsPerKey(filter->size_bytes(), count)},
                        {"expected_rate", Cell::Share(filter->ExpectedRate())},
                        {"seed", Cell::Ordinal(filter->seed())}};
  if (const auto* const cuckoo = dynamic_cast<const CuckooFilter*>(filter.get()))
    fields.emplace_back("fill", Cell::Share(cuckoo->load_factor()));
  if (const auto* const scalable = dynamic_cast<const ScalableBloomFilter*>(filter.get()))
    fields.emplace_back("layers", Cell::Count(scalable->layer_count()));
  Report report;
  report.AddSection("", std::move(fields));
  report.Print(spelling, out);
  return absl::OkStatus();
}

}  // namespace siftdb::tools
