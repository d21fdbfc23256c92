#include "util/base/process.h"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <set>
#include <thread>

#include "gtest/gtest.h"

namespace siftdb::test {
namespace {

TEST(RandomBits, DifferBetweenCallsAndFromAForkedChilds) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  std::set<uint64_t> seen = {internal::RandomBits()};
  const pid_t child = fork();
  uint64_t bits = internal::RandomBits();
  if (child == 0) _exit(write(ends[1], &bits, sizeof bits) < 0 ? 1 : 0);
  close(ends[1]);
  seen.insert(bits);
  ASSERT_EQ(read(ends[0], &bits, sizeof bits), sizeof bits);
  seen.insert(bits);
  EXPECT_EQ(seen.size(), 3);
  close(ends[0]);
  waitpid(child, nullptr, 0);
}

TEST(CoresOfThisThread, AreOnlyThoseThatItMayRunOn) {
  const std::jthread pinned([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(internal::CoresOfThisThread(), 1);
  });
}

TEST(NeverDestroy, KeepsWhatManyThreadsGiveItAtOnce) {
  constexpr int kThreads = 4;
  constexpr int kEach = 5000;
  const auto object = std::make_shared<int>();
  {
    std::array<std::jthread, kThreads> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < kEach; ++i) internal::NeverDestroy(object);
      });
    }
  }
  EXPECT_EQ(object.use_count(), 1 + kThreads * kEach);
}

}  // namespace
}  // namespace siftdb::test
