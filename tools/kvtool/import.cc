#include "tools/kvtool/command.h"

namespace siftdb::tools {
namespace {

class ImportCommand final : public Command {
 public:
  Usage Describe() override { return {"import", "Copy a LevelDB or RocksDB database", {}, ""}; }
  absl::Status Run(Output& /*out*/) override { return absl::UnimplementedError("not built yet"); }
};

}  // namespace

std::unique_ptr<Command> NewImportCommand() { return std::make_unique<ImportCommand>(); }

}  // namespace siftdb::tools
