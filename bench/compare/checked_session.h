// The one timed loop: it runs steps on an engine's calls, inlined, and checks every answer in full.

#ifndef SIFTDB_BENCH_COMPARE_CHECKED_SESSION_H_
#define SIFTDB_BENCH_COMPARE_CHECKED_SESSION_H_

#include <utility>

#include "bench/compare/store.h"
#include "bench/support/check.h"
#include "bench/workload/script.h"

namespace siftdb::bench {

// For the iterator of siftdb, RocksDB or LevelDB.
template <typename Iterator>
bool HasEntry(const Iterator& iterator) {
  if (iterator.Valid()) return true;
  CheckOk(iterator.status());
  return false;
}

// `EngineClient` has an engine's calls, for one thread. `Seek` must see the client's earlier
// writes. It and `Next` say whether there is an entry. Views are good until the next read or write.
template <typename EngineClient>
class CheckedSession final : public Session {
 public:
  template <typename... Arguments>
  explicit CheckedSession(Arguments&&... arguments)
      : client_(std::forward<Arguments>(arguments)...) {}

  void Run(Steps steps) override {
    for (const Step& step : steps) {
      if (!Perform(step)) [[unlikely]]
        FailAt(step);
    }
  }

 private:
  bool Perform(const Step& step) {
    switch (step.action()) {
      case Action::kPut:
        client_.Put(step.key(), step.value());
        return true;
      case Action::kAdmit:
        return PutIfAbsent(step);
      case Action::kRepeat:
        return !PutIfAbsent(step);
      case Action::kGet:
        return client_.Get(step.key()) == step.value();
      case Action::kMiss:
        return !client_.Get(step.key()).has_value();
      case Action::kSeek:
        return client_.Seek(step.key()) && IsAt(step);
      case Action::kNext:
        return client_.Next() && IsAt(step);
      case Action::kEnd:
        return !client_.Next();
      case Action::kEmptyRange:
        return !HasKeyInRange(step);
    }
    return false;
  }

  // These two use the engine's own call, if it has one.
  bool PutIfAbsent(const Step& step) {
    if constexpr (requires { &EngineClient::PutIfAbsent; }) {
      return client_.PutIfAbsent(step.key(), step.value());
    } else {
      if (client_.Get(step.key()).has_value()) return false;
      client_.Put(step.key(), step.value());
      return true;
    }
  }

  bool HasKeyInRange(const Step& step) {
    if constexpr (requires { &EngineClient::HasKeyInRange; }) {
      return client_.HasKeyInRange(step.key(), step.value());
    } else {
      return client_.Seek(step.key()) && client_.key() < step.value();
    }
  }

  bool IsAt(const Step& step) {
    return client_.key() == step.key() && client_.value() == step.value();
  }

  EngineClient client_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_COMPARE_CHECKED_SESSION_H_
