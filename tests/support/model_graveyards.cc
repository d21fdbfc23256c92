// The engine remembers spans of keys that an iterator found dead, and skips tables that a range
// deletion covers. Either goes wrong if a key comes back to life unnoticed, or if what is true of
// one moment, prefix or bound is believed of another. So this kills hundreds of adjacent keys in
// every way there is, and then keeps disturbing them while old and new readers cross them.

#include <list>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "tests/support/model_actions.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

class Graveyard {
 public:
  // All graveyards lie among the same few thousand keys, so later ones overlap earlier ones.
  Graveyard(ModelRun& run, ModelFamily& family)
      : run_(run),
        family_(family),
        random_(run.random),
        first_(kMargin + random_.Below(1500)),
        end_(first_ + 100 + random_.Below(600)) {}

  absl::Status Visit() {
    for (uint64_t from = first_, to = 0; from < end_; from = to) {
      to = random_.OneIn(2) ? end_ : from + 1 + random_.Below(end_ - from);
      SIFTDB_RETURN_IF_ERROR(FillAndKill(from, to));
    }
    for (uint64_t left = 20 + random_.Below(40); left > 0; --left) {
      SIFTDB_RETURN_IF_ERROR(CrossWithNewIterator());
      if (!held_.empty()) SIFTDB_RETURN_IF_ERROR(Cross(run_.AnyOf(held_)->checked));
      SIFTDB_RETURN_IF_ERROR(Disturb());
    }
    return absl::OkStatus();
  }

 private:
  using Kind = ModelChange::Kind;

  static constexpr uint64_t kMargin = 5;
  static constexpr uint64_t kKeysPerPrefix = 200;

  // A span has several prefixes, by length or by delimiter.
  static std::string Grave(uint64_t number) {
    return absl::StrFormat("g%03d/%03d", number / kKeysPerPrefix, number % kKeysPerPrefix);
  }

  // At either edge or anywhere between, and perhaps between two graves.
  std::string AnyGrave() {
    const uint64_t edge = random_.OneIn(2) ? first_ : end_;
    const std::string key = Grave(random_.OneIn(2) ? edge - kMargin + random_.Below(2 * kMargin)
                                                   : first_ + random_.Below(end_ - first_));
    return random_.OneIn(5) ? random_.KeyNear(key) : key;
  }

  absl::Status FillAndKill(uint64_t from, uint64_t to) {
    const bool by_expiry = random_.OneIn(3);
    const std::chrono::milliseconds life(1 + random_.Below(3));
    for (uint64_t i = from; i < to; ++i) {
      SIFTDB_RETURN_IF_ERROR(run_.Write(family_, family_.AnyWriteTo(Grave(i), random_),
                                        {.time_to_live = by_expiry ? life : kForever}));
    }
    if (random_.OneIn(2)) SIFTDB_RETURN_IF_ERROR(MoveToTables());
    if (random_.OneIn(2)) run_.TakeSnapshot();
    if (random_.OneIn(2)) Hold();

    if (by_expiry) {
      run_.PassTime(life);
    } else if (random_.OneIn(3)) {
      return run_.Write(family_, {Kind::kDeleteRange, Grave(from), Grave(to)});
    } else {
      for (uint64_t i = from; i < to; ++i) {
        SIFTDB_RETURN_IF_ERROR(run_.Write(family_, {Kind::kDelete, Grave(i)}, {}));
      }
    }
    return absl::OkStatus();
  }

  absl::Status MoveToTables() {
    return random_.OneIn(4) ? family_.handle().Compact(Grave(first_), Grave(end_))
                            : family_.handle().Flush();
  }

  absl::Status Disturb() {
    const uint64_t draw = random_.Below(100);
    if (draw < 20) return Revive();
    if (draw < 28) return ReviveBriefly();
    if (draw < 45) return KillNextSurvivor();
    if (draw < 48) return run_.Write(family_, {Kind::kDeleteRange, Grave(0), Grave(end_)});
    if (draw < 51) {
      return run_.Ingest(family_, {{{Kind::kPut, AnyGrave(), family_.AnyValue(random_)}}});
    }
    if (draw < 57) return MoveToTables();
    if (draw < 65) run_.TakeSnapshot();
    if (draw >= 90) run_.PassTime(std::chrono::milliseconds(1));
    if (draw % 8 == 0) Hold();
    return absl::OkStatus();
  }

  // By each path that a write can take. Sometimes it is old news before anyone reads.
  absl::Status Revive() {
    const ModelChange put = {Kind::kPut, AnyGrave(), family_.AnyValue(random_)};
    const WriteOptions options = run_.AnyWriteOptions();
    if (random_.OneIn(4) && !family_.contents.Now()->contains(put.key)) {
      run_.Record(family_, put, options);
      SIFTDB_RETURN_IF_ERROR(family_.handle().PutIfAbsent(put.key, put.argument, options).status());
    } else if (random_.OneIn(4)) {
      run_.Record(family_, put, options);
      WriteBatch batch;
      batch.In(family_.handle()).Put(put.key, put.argument);
      SIFTDB_RETURN_IF_ERROR(run_.db->Write(batch, options));
    } else {
      SIFTDB_RETURN_IF_ERROR(run_.Write(family_, family_.AnyWriteTo(put.key, random_), options));
    }
    if (random_.OneIn(20)) return WriteMuchElsewhere();
    // Makes one new table among those that a range deletion covers.
    if (random_.OneIn(6)) return family_.handle().Compact(put.key, put.key + '\0');
    return random_.OneIn(8) ? family_.handle().Flush() : absl::OkStatus();
  }

  // Two iterators that differ in nothing but their time. The later one goes first.
  absl::Status ReviveBriefly() {
    const std::chrono::milliseconds life(1);
    SIFTDB_RETURN_IF_ERROR(
        run_.Write(family_, family_.AnyWriteTo(AnyGrave(), random_), {.time_to_live = life}));
    ModelIterator earlier(family_, family_.contents.Now(), {});
    run_.PassTime(life);
    ModelIterator later(family_, family_.contents.Now(), {});
    SIFTDB_RETURN_IF_ERROR(later.checked.Seek(Grave(first_)));
    return earlier.checked.Seek(Grave(first_));
  }

  // More than a write buffer remembers of its recent puts.
  absl::Status WriteMuchElsewhere() {
    for (int left = 600; left > 0; --left) {
      SIFTDB_RETURN_IF_ERROR(run_.Write(family_, {Kind::kPut, "elsewhere", "1"}, {}));
    }
    return absl::OkStatus();
  }

  // As a queue pops, which joins two dead spans.
  absl::Status KillNextSurvivor() {
    std::shared_ptr<const Model> model = family_.contents.Now();
    const auto entry = model->lower_bound(Grave(first_));
    if (entry == model->end()) return absl::OkStatus();
    const ModelChange deletion = {Kind::kDelete, entry->first};
    model.reset();
    return run_.Write(family_, deletion);
  }

  void Hold() {
    if (held_.size() > random_.Below(4)) held_.erase(run_.AnyOf(held_));
    held_.push_back(NewIterator());
  }

  ModelIterator NewIterator() {
    ReadOptions options;
    if (random_.OneIn(3)) {
      const std::string one = AnyGrave();
      options = random_.Bounds(one, AnyGrave());
      if (random_.OneIn(3)) options.prefix = one.substr(0, 5);
    }
    const std::shared_ptr<const Model> model = run_.ChooseView(family_, options);
    return {family_, model, options};
  }

  absl::Status CrossWithNewIterator() {
    ModelIterator iterator = NewIterator();
    SIFTDB_RETURN_IF_ERROR(Cross(iterator.checked));
    return CheckLookup(family_.handle(), *family_.contents.Now(), family_.KnownKey(random_));
  }

  absl::Status Cross(CheckedIterator& iterator) {
    for (uint64_t seeks = 1 + random_.Below(3); seeks > 0; --seeks) {
      bool forward = random_.OneIn(2);
      if (random_.OneIn(5)) {
        SIFTDB_RETURN_IF_ERROR(forward ? iterator.SeekToFirst() : iterator.SeekToLast());
      } else {
        SIFTDB_RETURN_IF_ERROR(forward ? iterator.Seek(AnyGrave())
                                       : iterator.SeekForPrev(AnyGrave()));
      }
      for (uint64_t steps = random_.Below(12); steps > 0; --steps) {
        if (random_.OneIn(4)) forward = !forward;
        SIFTDB_RETURN_IF_ERROR(forward ? iterator.Next() : iterator.Prev());
      }
    }
    return absl::OkStatus();
  }

  ModelRun& run_;
  ModelFamily& family_;
  ModelGenerator& random_;
  const uint64_t first_;
  const uint64_t end_;
  std::list<ModelIterator> held_;
};

}  // namespace

std::vector<ModelAction> ModelGraveyards() {
  return {{"a graveyard", 20,
           [](ModelRun& run, ModelFamily& family) { return Graveyard(run, family).Visit(); }}};
}

}  // namespace siftdb::test
