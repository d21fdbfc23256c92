#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "bindings/c/handles.h"

using siftdb::c::Array;
using siftdb::c::CopyForCaller;
using siftdb::c::ErrorFor;
using siftdb::c::Guarded;
using siftdb::c::GuardedResult;
using siftdb::c::OwnedError;
using siftdb::c::Required;

namespace {

siftdb::Stats StatsOf(const siftdb_db* db) {
  return Required(db, "db").family != nullptr ? db->family->GetStats() : db->database->GetStats();
}

void Tell(void (*listener)(void*, const siftdb_event*), void* context, const siftdb::Event& event) {
  const OwnedError error(ErrorFor(event.error));
  const siftdb_event lent = {.kind = static_cast<siftdb_event_kind>(event.kind),
                             .family = event.family.c_str(),
                             .family_size = event.family.size(),
                             .duration_ns = event.duration.count(),
                             .bytes_written = event.bytes_written,
                             .error = error.get(),
                             .stall_cause = static_cast<siftdb_stall_cause>(event.stall_cause),
                             .compaction_debt_bytes = event.compaction_debt_bytes};
  listener(context, &lent);
}

}  // namespace

siftdb_error* siftdb_stats(const siftdb_db* db, char** text) {
  return GuardedResult(text, "text",
                       [&] { return CopyForCaller(siftdb::ToPrometheus(StatsOf(db))).release(); });
}

siftdb_error* siftdb_stats_of_many(size_t count, siftdb_db* const* dbs, const char* const* names,
                                   char** text) {
  return GuardedResult(text, "text", [&] {
    const auto handles = Array(dbs, count, "dbs");
    const auto labels = Array(names, count, "names");
    std::vector<siftdb::NamedStats> all;
    for (size_t i = 0; i < count; ++i)
      all.push_back({&Required(labels[i], "one of names"), StatsOf(handles[i])});
    return CopyForCaller(siftdb::ToPrometheus(all)).release();
  });
}

siftdb_error* siftdb_write_error(const siftdb_db* db) {
  return Guarded([&] { return StatsOf(db).write_error; });
}

siftdb_error* siftdb_options_set_on_event(siftdb_options* options,
                                          void (*listener)(void* context,
                                                           const siftdb_event* event),
                                          void* context) {
  return Guarded([&] {
    auto& on_event = Required(options, "options").value.on_event;
    on_event = nullptr;
    if (listener != nullptr) on_event = std::bind_front(Tell, listener, context);
  });
}

siftdb_error* siftdb_trace_new(siftdb_trace** trace) {
  return GuardedResult(trace, "trace",
                       [&] { return new siftdb_trace{std::make_shared<siftdb::ReadTrace>()}; });
}

void siftdb_trace_free(siftdb_trace* trace) { delete trace; }

siftdb_error* siftdb_trace_for_each(const siftdb_trace* trace,
                                    void (*visit)(void* context, const siftdb_trace_step* step),
                                    void* context) {
  return Guarded([&] {
    Required(visit, "visit");
    // A copy, since `visit` may make another read with the same trace.
    const siftdb::ReadTrace last = *Required(trace, "trace").value;
    for (const siftdb::TraceStep& step : last.steps) {
      const std::string words(siftdb::ToString(step.outcome));
      const siftdb_trace_step lent = {.level = step.level.value_or(-1),
                                      .file = step.file.c_str(),
                                      .outcome = static_cast<siftdb_trace_outcome>(step.outcome),
                                      .outcome_words = words.c_str(),
                                      .blocks_read = step.blocks_read,
                                      .cache_hit = step.cache_hit,
                                      .bytes_read = step.bytes_read,
                                      .time_ns = step.time.count()};
      visit(context, &lent);
    }
  });
}
