// Hazard slots, counters and the thread pool.

#include <atomic>
#include <functional>
#include <latch>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "util/sync/counters.h"
#include "util/sync/executor.h"
#include "util/sync/hazard.h"

namespace siftdb::test {
namespace {

using namespace internal;

// Each thread has its slot before any runs `work`.
void RunTogether(size_t thread_count, const std::function<void(size_t)>& work) {
  std::latch started(static_cast<ptrdiff_t>(thread_count));
  std::vector<std::jthread> threads(thread_count);
  for (size_t number = 0; number < thread_count; ++number) {
    threads[number] = std::jthread([&, number] {
      ThreadSlot::Current();
      started.arrive_and_wait();
      work(number);
    });
  }
}

TEST(ThreadSlot, IsUniqueAmongRunningThreadsAndReusedAfterwards) {
  const auto indexes_of_a_crew = [] {
    std::vector<uint32_t> indexes(8);
    RunTogether(8, [&](size_t number) { indexes[number] = ThreadSlot::Current().index(); });
    return std::set(indexes.begin(), indexes.end());
  };
  const std::set<uint32_t> first = indexes_of_a_crew();
  EXPECT_EQ(first.size(), 8);
  EXPECT_EQ(indexes_of_a_crew(), first);
}

TEST(ThreadSlot, GuardsOneObjectOfEachKindUntilReleased) {
  Guardable object;
  std::atomic<Guardable*> source = &object;
  ThreadSlot& slot = ThreadSlot::Current();
  EXPECT_EQ(slot.Guard<HazardKind::kBlock>(source), &object);
  source = nullptr;
  std::jthread([&] {
    EXPECT_TRUE(ThreadSlot::IsGuarded(HazardKind::kBlock, &object));
    EXPECT_FALSE(ThreadSlot::IsGuarded(HazardKind::kReadState, &object));
  }).join();
  slot.Release(HazardKind::kBlock);
  EXPECT_FALSE(ThreadSlot::IsGuarded(HazardKind::kBlock, &object));
}

template <HazardKind kKind>
void RaceReadersWithAReplacer() {
  struct Object : Guardable {
    std::atomic<bool> retired = false;
  };
  std::vector<Object> objects(200);
  std::atomic<Object*> source = objects.data();

  const auto replace = [&] {
    for (size_t next = 1; next <= objects.size(); ++next) {
      Object* const old = source.exchange(next < objects.size() ? &objects[next] : nullptr);
      if (kKind == HazardKind::kReadState) ThreadSlot::FenceReaders();
      while (ThreadSlot::IsGuarded(kKind, old)) std::this_thread::yield();
      old->retired = true;
    }
  };
  const auto read = [&] {
    ThreadSlot& slot = ThreadSlot::Current();
    while (const Object* const object = slot.Guard<kKind>(source)) {
      std::this_thread::yield();
      EXPECT_FALSE(object->retired);
      slot.Release(kKind);
    }
  };
  RunTogether(3, [&](size_t number) { number == 0 ? replace() : read(); });
}

TEST(ThreadSlot, KeepsAViewFromItsReplacer) { RaceReadersWithAReplacer<HazardKind::kReadState>(); }
TEST(ThreadSlot, KeepsABlockFromItsReplacer) { RaceReadersWithAReplacer<HazardKind::kBlock>(); }

TEST(Counters, LoseNothingEvenWhenThreadsMustShareShards) {
  enum class Event { kOne, kThree, kNever, kCount };
  constexpr uint64_t kThreads = 100;
  constexpr uint64_t kRounds = 2000;
  Counters<Event> counters;
  RunTogether(kThreads, [&](size_t) {
    for (uint64_t round = 0; round < kRounds; ++round) {
      counters.Add(Event::kOne);
      counters.Add(Event::kThree, 3);
    }
  });
  EXPECT_EQ(counters.Sum().of(Event::kOne), kThreads * kRounds);
  EXPECT_EQ(counters.Sum().of(Event::kThree), 3 * kThreads * kRounds);
  EXPECT_EQ(counters.Sum().of(Event::kNever), 0);
}

TEST(ThreadPool, NeverMakesOneTaskWaitBehindAnother) {
  constexpr int kTasks = 6;
  std::latch all_running(kTasks);
  std::atomic<int> finished = 0;
  std::shared_ptr<Executor> pool = NewThreadPool();
  for (int task = 0; task < kTasks; ++task) {
    pool->Run([&] {
      all_running.arrive_and_wait();
      ++finished;
    });
  }
  pool.reset();
  EXPECT_EQ(finished, kTasks);
}

TEST(ThreadPool, RunsAndWaitsForTasksThatTasksStart) {
  std::shared_ptr<Executor> pool = NewThreadPool();
  Executor& executor = *pool;
  std::latch last_started(1);
  std::atomic<int> runs = 0;
  std::function<void()> task = [&] {
    if (++runs < 50) return executor.Run(task);
    last_started.count_down();
    std::this_thread::yield();
    ++runs;
  };
  executor.Run(task);
  last_started.wait();
  pool.reset();
  EXPECT_EQ(runs, 51);
}

}  // namespace
}  // namespace siftdb::test
