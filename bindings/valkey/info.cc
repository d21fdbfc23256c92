#include "bindings/valkey/info.h"

#include <chrono>
#include <string>

#include "absl/strings/str_replace.h"
#include "bindings/valkey/module.h"
#include "bindings/valkey/status.h"
#include "siftdb/db.h"

namespace siftdb::valkey {

void ReportInfo(InfoContext* info, int is_crash_report) {
  // A crash may have left the database's locks held.
  if (is_crash_report != 0 || api.info_section(info, "") != kOk) return;
  Guarded([&] {
    const Store& store = loaded->store;
    const Stats stats = store.db->GetStats();
    api.info_text(info, "version", SIFTDB_VERSION);
    api.info_number(info, "keys", store.ids.used_count());
    api.info_number(info, "keys_reused", loaded->restart.reused_count());
    api.info_number(info, "keys_out_of_step", store.faulty_count);
    api.info_number(info, "replication_held", loaded->primary_link.is_held() ? 1 : 0);
    api.info_number(info, "copies_pending", store.janitor.copies().size());
    api.info_number(info, "disk_bytes", stats.table_bytes + stats.value_file_bytes);
    api.info_number(info, "write_buffer_bytes", stats.memtable_bytes);
    api.info_number(info, "cache_bytes", stats.cache_bytes);
    api.info_number(info, "filter_bytes", stats.filter_bytes);
    api.info_number(info, "index_bytes", stats.index_bytes);
    api.info_number(info, "filter_checks", stats.filter_checks);
    api.info_number(info, "filter_false_positives", stats.filter_false_positives);
    api.info_number(info, "flush_bytes_written", stats.flush_bytes_written);
    api.info_number(info, "compaction_bytes_written", stats.compaction_bytes_written);
    api.info_number(info, "compaction_debt_bytes", stats.compaction_debt_bytes);
    api.info_number(info, "stall_ms", stats.stall_time / std::chrono::milliseconds(1));
    api.info_number(info, "replies_delayed", loaded->throttle.held_count());
    api.info_number(info, "damaged", has_seen_damage ? 1 : 0);
    // Clients take a value with commas or equals signs for a list.
    const std::string error =
        absl::StrReplaceAll(stats.write_error.message(), {{",", ";"}, {"=", " "}, {"\n", " "}});
    api.info_text(info, "write_error", error.empty() ? "none" : error.c_str());
    return absl::OkStatus();
  }).IgnoreError();
}

}  // namespace siftdb::valkey
