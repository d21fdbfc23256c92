// The module's section of `INFO`.

#ifndef SIFTDB_BINDINGS_VALKEY_INFO_H_
#define SIFTDB_BINDINGS_VALKEY_INFO_H_

#include "bindings/valkey/server/api.h"

namespace siftdb::valkey {

void ReportInfo(InfoContext* info, int is_crash_report);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_INFO_H_
