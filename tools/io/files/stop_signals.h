// Puts off SIGINT, SIGTERM and SIGHUP, so that work which has temporary files can remove them
// before the program ends. A second signal is not put off.

#ifndef SIFTDB_TOOLS_IO_FILES_STOP_SIGNALS_H_
#define SIFTDB_TOOLS_IO_FILES_STOP_SIGNALS_H_

#include "absl/status/status.h"

namespace siftdb::tools {

class StopSignals {
 public:
  // From now on.
  static void Defer();

  static bool Arrived();
  // `Cancelled` if one has arrived.
  static absl::Status Check();

  // Ends the program by the signal that arrived, if one did.
  static void Obey();
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_FILES_STOP_SIGNALS_H_
