#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "tools/text/fields.h"
#include "util/status.h"

namespace siftdb::tools {
namespace {

class FilterInspectCommand final : public Command {
 public:
  Usage Describe() override {
    return {"filter inspect",
            "Show a filter's kind, size, keys and rate",
            {FilterOperand(&path_)},
            "Checks the file's checksum too.\n\n"
            "Example:\n  kvtool filter inspect words.filter"};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<Filter> filter, ReadFilter(path_));
    const uint64_t count = filter->EstimatedCount();
    PrintField("kind", internal::ToAbsl(filter->kind()), out);
    PrintField("bytes", filter->size_bytes(), out);
    PrintField("capacity", filter->capacity(), out);
    PrintField("keys, estimated", count, out);
    if (count > 0) PrintField("bits per key", BitsPerKey(filter->size_bytes(), count), out);
    PrintField("expected false-positive rate", Percent(filter->ExpectedRate()), out);
    PrintField("seed", filter->seed(), out);
    if (const auto* const cuckoo = dynamic_cast<const CuckooFilter*>(filter.get())) {
      PrintField("slots in use", Percent(cuckoo->load_factor()), out);
    }
    if (const auto* const scalable = dynamic_cast<const ScalableBloomFilter*>(filter.get())) {
      PrintField("layers", scalable->layer_count(), out);
    }
    return absl::OkStatus();
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> NewFilterInspectCommand() {
  return std::make_unique<FilterInspectCommand>();
}

}  // namespace siftdb::tools
