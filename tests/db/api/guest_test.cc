// The library as a guest in its host's process: sandboxes, signals, forks and odd file systems.
// Whatever cannot be undone is set up in a child, and a test is skipped where that is not allowed.

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <future>
#include <latch>
#include <mutex>
#include <set>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tests/db/api/fixtures.h"
#include "tests/soak/child_process.h"
#include "util/base/process.h"

namespace siftdb::test {
namespace {

namespace stdfs = std::filesystem;

absl::Status Succeeded(int64_t result, std::string_view call) {
  return result >= 0 ? absl::OkStatus() : internal::SystemError(errno, "call", call);
}

// In every thread of the process, for good.
absl::Status RefuseCalls(std::initializer_list<uint32_t> calls, uint32_t error = EPERM) {
  std::vector<sock_filter> rules = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const uint32_t call : calls) {
    rules.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error));
  }
  rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog program = {static_cast<uint16_t>(rules.size()), rules.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return Succeeded(
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program),
      "seccomp");
}

absl::Status RefuseThreads() { return RefuseCalls({SYS_clone, SYS_clone3}, EAGAIN); }

constexpr uint64_t kEveryRight = 2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1;

absl::Status ConfineTo(const stdfs::path& folder) {
  const landlock_ruleset_attr handled = {kEveryRight};
  const int64_t rules = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  SIFTDB_RETURN_IF_ERROR(Succeeded(rules, "landlock_create_ruleset"));
  const landlock_path_beneath_attr allowed = {kEveryRight, open(folder.c_str(), O_PATH)};
  syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &allowed, 0);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return Succeeded(syscall(SYS_landlock_restrict_self, rules, 0), "landlock_restrict_self");
}

class GuestTest : public RealFilesFixture {
 protected:
  static bool Allows(absl::FunctionRef<absl::Status()> setup) {
    return ChildProcess(setup).Wait().ok();
  }

  static void InChild(absl::FunctionRef<void()> test) {
    EXPECT_OK(ChildProcess([&] {
                test();
                std::fflush(nullptr);
                return HasFailure() ? absl::InternalError("see above") : absl::OkStatus();
              }).Wait());
  }

  absl::Status Shell(const std::string& script) const {
    const std::string command =
        absl::StrCat("PATH=$PATH:/usr/sbin; cd '", root_.native(), "' && ", script);
    // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe)
    return std::system(command.c_str()) == 0 ? absl::OkStatus() : absl::InternalError(script);
  }

  // Puts `path_` on a file system that only this process sees, and that goes when it ends.
  absl::Status Mount(const std::string& script) {
    SIFTDB_RETURN_IF_ERROR(Succeeded(unshare(CLONE_NEWNS), "unshare"));
    SIFTDB_RETURN_IF_ERROR(
        Succeeded(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "mount"));
    path_ = root_ / "disk/db";
    return Shell("mkdir -p disk && " + script);
  }

  absl::Status MountXfs(const std::string& options) {
    return Mount("rm -f image && truncate -s 310M image && mkfs.xfs -q " + options +
                 " image && mount -o loop image disk");
  }

  bool LogIsMapped() const { return HasMappedFilesIn(path_); }

  absl::Status WriteUntilRefused() {
    for (int round = 0; round < 1000; ++round) SIFTDB_RETURN_IF_ERROR(Fill(0, 1000));
    return absl::OkStatus();
  }

  static constexpr uint64_t kKeysToMapTheLog = 5000;
  // Longer than the kernel's tick, for which a mapping is trusted.
  static constexpr std::chrono::milliseconds kPause{30};

  const stdfs::path root_ = stdfs::canonical(directory_.path());
};

TEST_F(GuestTest, AFullXfsIsAnErrorAlsoAfterACopy) {
  if (!Allows([&] { return MountXfs(""); })) GTEST_SKIP() << "cannot mount XFS";
  for (const bool reflinks : {true, false}) {
    InChild([&] {
      ASSERT_OK(MountXfs(reflinks ? "-m reflink=1" : "-m reflink=0"));
      ASSERT_OK(Reopen());
      ASSERT_OK(Fill(0, kKeysToMapTheLog));
      EXPECT_EQ(LogIsMapped(), !reflinks);
      ASSERT_OK(
          Shell("cp -r --reflink=auto disk/db disk/copy && for size in 65536 1024 64 4; do "
                "n=0; while fallocate -l ${size}k disk/$size-$n 2>/dev/null; do "
                "n=$((n + 1)); done; done"));
      EXPECT_TRUE(HasCode(WriteUntilRefused(), Code::kResourceExhausted));
    });
  }
}

TEST_F(GuestTest, AFileSystemThatFailsUnderAMappedLogIsAnError) {
  if (!Allows([&] { return MountXfs(""); })) GTEST_SKIP() << "cannot mount XFS";
  InChild([&] {
    ASSERT_OK(MountXfs("-m reflink=0"));
    ASSERT_OK(Reopen());
    ASSERT_OK(Fill(0, kKeysToMapTheLog));
    ASSERT_TRUE(LogIsMapped());
    ASSERT_OK(Shell("sync -f disk && xfs_io -x -c shutdown disk"));
    std::this_thread::sleep_for(kPause);
    EXPECT_TRUE(HasCode(db_->Put("key", "value"), Code::kInternal, ".wal"));
  });
}

TEST_F(GuestTest, ALogThatAnotherProgramEmptiesRaisesNoSignal) {
  InChild([&] {
    ASSERT_OK(Reopen());
    ASSERT_OK(Fill(0, kKeysToMapTheLog));
    ASSERT_OK(Shell("truncate -s 0 db/*.wal"));
    std::this_thread::sleep_for(kPause);
    ASSERT_OK(Store("key", "value"));
    ASSERT_OK(db_->Flush());
    EXPECT_OK(MatchesModel());
  });
}

TEST_F(GuestTest, AValueFileThatAnotherProgramEmptiesRaisesNoSignal) {
  InChild([&] {
    ASSERT_OK(Reopen({.large_value_size = kMinLargeValueBytes}));
    ASSERT_OK(Fill(0, kKeysToMapTheLog));
    ASSERT_OK(Shell("truncate -s 0 db/*.blob"));
    std::this_thread::sleep_for(kPause);
    const std::string value = random_.Bytes(100);
    ASSERT_OK(db_->Put("key", value));
    EXPECT_EQ(db_->Get("key").value_or(""), value);
    EXPECT_TRUE(HasCode(db_->Get(NumberedKey(0)), Code::kDataLoss, ".blob"));
  });
}

TEST_F(GuestTest, ANewLogIsMappedAtItsFirstWriteIfTheLastOneEndedMapped) {
  for (const bool syncs : {false, true}) {
    ASSERT_OK(Reopen());
    ASSERT_OK(Fill(0, kKeysToMapTheLog));
    if (!LogIsMapped()) GTEST_SKIP() << "logs are not mapped on this file system";
    if (syncs) {
      ASSERT_OK(db_->SyncLog());
    }
    ASSERT_OK(db_->Flush());
    EXPECT_FALSE(LogIsMapped());
    ASSERT_OK(Store("key", "value"));
    EXPECT_EQ(LogIsMapped(), !syncs);
  }
  ASSERT_OK(Reopen());
  EXPECT_OK(MatchesModel());
}

TEST_F(GuestTest, AnOverlayIsNotMapped) {
  const auto mount_overlay = [&] {
    return Mount(
        "mkdir -p low up work && "
        "mount -t overlay -o lowerdir=low,upperdir=up,workdir=work none disk");
  };
  if (!Allows(mount_overlay)) GTEST_SKIP() << "cannot mount an overlay";
  InChild([&] {
    ASSERT_OK(mount_overlay());
    ASSERT_OK(Reopen());
    ASSERT_OK(Fill(0, kKeysToMapTheLog));
    EXPECT_FALSE(LogIsMapped());
  });
}

TEST_F(GuestTest, DirectReadsAreRefusedAtOpenWhereThereAreNone) {
  const auto mount_ramfs = [&] { return Mount("mount -t ramfs none disk"); };
  if (!Allows(mount_ramfs)) GTEST_SKIP() << "cannot mount ramfs";
  InChild([&] {
    ASSERT_OK(mount_ramfs());
    EXPECT_TRUE(HasCode(Reopen({.direct_reads = true}), Code::kInvalidArgument, "direct_reads"));
    ASSERT_OK(Reopen({.error_if_exists = true}));
    for (const bool read_only : {false, true}) {
      EXPECT_TRUE(HasCode(Reopen({.read_only = read_only, .direct_reads = true}),
                          Code::kInvalidArgument, "direct_reads"));
    }
  });
}

TEST_F(GuestTest, NeedsNothingOutsideItsOwnFolder) {
  if (!Allows([&] { return ConfineTo(root_); })) GTEST_SKIP() << "no Landlock";
  const stdfs::path own = root_ / "own";
  stdfs::create_directory(own);
  for (const stdfs::path& path : {own / "db", own / "two/deep", own}) {
    InChild([&] {
      ASSERT_OK(ConfineTo(own));
      path_ = path;
      ASSERT_OK(Reopen());
      ASSERT_OK(Fill(0, 100));
      ASSERT_OK(db_->Checkpoint(path / "copy"));
      ASSERT_OK_AND_ASSIGN(TableWriter writer, TableWriter::Create(path / "table"));
      ASSERT_OK(writer.Put("key", "value"));
      ASSERT_OK(writer.Finish());
      ASSERT_OK(Reopen());
      EXPECT_OK(MatchesModel());
      db_.reset();
      EXPECT_OK(DB::Destroy(path));
    });
  }
}

class SandboxTest : public GuestTest {
 protected:
  void SetUp() override {
    if (!Allows([] { return RefuseCalls({}); })) GTEST_SKIP() << "no seccomp";
  }
};

TEST_F(SandboxTest, BatchesAreReadWhicheverOfTheirCallsIsRefused) {
  // A memory file system has no device to wait for, and may have no direct reads.
  const TempDirectory on_disk;
  for (const bool direct_reads : {false, true}) {
    for (const uint32_t call :
         {SYS_io_uring_setup, SYS_io_uring_enter, SYS_preadv2, SYS_fadvise64}) {
      path_ = on_disk.path() / absl::StrCat(direct_reads, "-", call);
      InChild([&] {
        ASSERT_OK(Reopen({.direct_reads = direct_reads}));
        ASSERT_OK(Fill(0, 5000, 2));
        ASSERT_OK(db_->Flush());
        std::vector<std::string> keys;
        for (uint64_t i = 0; i < 10'000; i += 37) keys.push_back(NumberedKey(i));
        ASSERT_OK(RefuseCalls({call}));
        EXPECT_OK(CheckMultiGet(*db_, model_, keys, {.fill_cache = false}));
      });
    }
  }
}

TEST_F(SandboxTest, FilesAreGivenBackWithoutMembarrierBesideIdleAndBusyReaders) {
  InChild([&] {
    ASSERT_OK(Reopen());
    ASSERT_OK(Store("key", "value"));
    std::latch started(2);
    std::latch finished(1);
    const auto read = [&](bool busy) {
      EXPECT_OK(db_->Get("key"));
      started.count_down();
      while (busy && !finished.try_wait()) EXPECT_EQ(db_->Get("key").value_or(""), "value");
      finished.wait();
    };
    const std::jthread idle(read, false);
    std::jthread busy(read, true);
    started.wait();
    EXPECT_OK(RefuseCalls({SYS_membarrier}));
    for (int round = 0; round < 10; ++round) {
      EXPECT_OK(Fill(0, 100));
      EXPECT_OK(db_->Compact());
    }
    // The busy reader is the one that may rightly hold a table.
    const auto count_tables = [&] {
      EXPECT_OK(db_->WaitForCompactions());
      return std::ranges::count(stdfs::directory_iterator(path_), ".sst",
                                [](const auto& file) { return file.path().extension(); });
    };
    EXPECT_LE(count_tables(), 3);
    finished.count_down();
    busy.join();
    EXPECT_EQ(count_tables(), 1);
  });
}

TEST_F(SandboxTest, OpenSaysThatItHasNoThreads) {
  InChild([&] {
    ASSERT_OK(RefuseThreads());
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_TRUE(HasCode(Reopen(), Code::kResourceExhausted, "cannot start a background thread"));
    }
    EXPECT_OK(Reopen({.read_only = true}));
  });
}

TEST_F(SandboxTest, AThreadRefusedAfterOpenIsReportedAndItsWorkIsDone) {
  InChild([&] {
    std::promise<absl::Status> reported;
    std::once_flag once;
    const auto note = [&](const Event& event) {
      if (!event.error.ok()) std::call_once(once, [&] { reported.set_value(event.error); });
    };
    ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes, .on_event = note}));
    ASSERT_OK(RefuseThreads());
    ASSERT_OK(Fill(0, 10'000));
    ASSERT_OK(db_->Compact());
    EXPECT_OK(MatchesModel());
    EXPECT_TRUE(HasCode(reported.get_future().get(), Code::kResourceExhausted, "thread"));
    db_.reset();
  });
}

TEST_F(SandboxTest, NeedsNoSourceOfRandomness) {
  InChild([&] {
    ASSERT_OK(RefuseCalls({SYS_getrandom}));
    std::set<uint64_t> drawn;
    for (int draw = 0; draw < 1000; ++draw) drawn.insert(internal::RandomBits());
    EXPECT_EQ(drawn.size(), 1000);
    EXPECT_OK(Reopen());
  });
}

TEST_F(SandboxTest, WorksWithoutTheCallsThatAnOldKernelLacks) {
  InChild([&] {
    ASSERT_OK(RefuseCalls({SYS_getrandom, SYS_membarrier, SYS_renameat2, SYS_madvise}, ENOSYS));
    ASSERT_OK(Reopen());
    ASSERT_OK(Fill(0, kKeysToMapTheLog));
    EXPECT_FALSE(LogIsMapped());
    ASSERT_OK(db_->Checkpoint(root_ / "copy"));
    path_ = root_ / "copy";
    ASSERT_OK(Reopen());
    EXPECT_OK(MatchesModel());
  });
}

// Those of each other thread, with signal N as bit N - 1.
std::vector<uint64_t> BlockedSignals() {
  std::vector<uint64_t> masks;
  for (const stdfs::path& task : stdfs::directory_iterator("/proc/self/task")) {
    if (task.filename() == std::to_string(gettid())) continue;
    std::ifstream status(task / "status");
    for (std::string word; status >> word;) {
      if (word == "SigBlk:") status >> std::hex >> masks.emplace_back();
    }
  }
  return masks;
}

TEST_F(GuestTest, AHandleThatOutlivesItsDatabaseKeepsNoThread) {
  InChild([&] {
    std::thread([] {}).join();  // ThreadSanitizer starts one of its own with the first
    const size_t of_the_host = BlockedSignals().size();
    ASSERT_OK(Reopen());
    ASSERT_OK_AND_ASSIGN(const Family kept, db_->CreateFamily("kept"));
    ASSERT_OK(Fill(0, 1000));
    ASSERT_OK(db_->Flush());
    db_.reset();
    // The kernel lists a thread for a moment after it has been joined.
    alarm(60);
    while (BlockedSignals().size() > of_the_host) std::this_thread::yield();
  });
}

TEST_F(GuestTest, TakesNoSignalThatIsSentToTheProcess) {
  InChild([&] {
    ASSERT_OK(Reopen());
    ASSERT_OK(Fill(0, 1000));
    ASSERT_OK(db_->Compact());
    const size_t of_the_database = BlockedSignals().size();
    ASSERT_OK_AND_ASSIGN(TableWriter writer, TableWriter::Create(root_ / "table"));
    for (int key = 10'000; key < 20'000; ++key) {
      ASSERT_OK(writer.Put(std::to_string(key), std::string(1000, 'v')));
    }
    ASSERT_GT(BlockedSignals().size(), of_the_database);
    for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGCHLD, SIGALRM, SIGUSR1, SIGRTMAX - 4}) {
      for (const uint64_t mask : BlockedSignals()) EXPECT_EQ(mask >> (number - 1) & 1, 1) << number;
      sigset_t wanted;
      sigset_t before;
      sigemptyset(&wanted);
      sigaddset(&wanted, number);
      pthread_sigmask(SIG_BLOCK, &wanted, &before);
      EXPECT_EQ(sigismember(&before, number), 0) << "the caller's own mask was changed";
      kill(getpid(), number);
      EXPECT_EQ(sigwaitinfo(&wanted, nullptr), number);
    }
  });
}

TEST_F(GuestTest, AFaultInABackgroundJobReachesTheHostsHandler) {
  InChild([&] {
    static std::atomic<size_t> handled = 0;
    constexpr std::array kFaults = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    for (const int fault : kFaults) std::signal(fault, [](int) { ++handled; });
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    std::once_flag once;
    const auto raise_all = [&](const Event& event) {
      if (event.kind != Event::Kind::kFlush) return;
      std::call_once(once, [&] { std::ranges::for_each(kFaults, raise); });
    };
    ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes, .on_event = raise_all}));
    ASSERT_OK(Fill(0, 5000));
    ASSERT_OK(db_->WaitForCompactions());
    db_.reset();
    EXPECT_EQ(handled, kFaults.size());
  });
}

cpu_set_t AllowedCpus() {
  cpu_set_t cpus{};
  EXPECT_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
  return cpus;
}

TEST_F(GuestTest, JobsRunOnTheCpusOfTheOpenerNotOfTheWriter) {
  const cpu_set_t all = AllowedCpus();
  if (CPU_COUNT(&all) < 2) GTEST_SKIP() << "has one CPU";
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  for (const bool pins_opener : {false, true}) {
    InChild([&] {
      const cpu_set_t& of_opener = pins_opener ? one : all;
      const cpu_set_t& of_writer = pins_opener ? all : one;
      const std::thread::id writer = std::this_thread::get_id();
      std::atomic<int> jobs = 0;
      const auto check = [&](const Event& /*event*/) {
        if (std::this_thread::get_id() == writer) return;
        const cpu_set_t of_job = AllowedCpus();
        EXPECT_TRUE(CPU_EQUAL(&of_job, &of_opener));
        ++jobs;
      };
      ASSERT_EQ(sched_setaffinity(0, sizeof of_opener, &of_opener), 0);
      ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes, .on_event = check}));
      ASSERT_EQ(sched_setaffinity(0, sizeof of_writer, &of_writer), 0);
      ASSERT_OK(Fill(0, 20'000));
      ASSERT_OK(db_->WaitForCompactions());
      db_.reset();
      EXPECT_GT(jobs, 0);
      const cpu_set_t after = AllowedCpus();
      EXPECT_TRUE(CPU_EQUAL(&after, &of_writer));
    });
  }
}

TEST_F(GuestTest, AKilledWriterRestartsWhileItsForkedWorkerLives) {
  std::array<int, 2> test_runs{};
  ASSERT_EQ(pipe(test_runs.data()), 0);
  ChildProcess writer([&] {
    close(test_runs[1]);
    SIFTDB_RETURN_IF_ERROR(Reopen());
    SIFTDB_RETURN_IF_ERROR(db_->Put("key", "value"));
    std::array<int, 2> worker_starts{};
    SIFTDB_RETURN_IF_ERROR(Succeeded(pipe(worker_starts.data()), "pipe"));
    const bool is_worker = fork() == 0;
    close(worker_starts[1]);
    // Each read returns once the pipe's other end is closed everywhere.
    char byte = 0;
    SIFTDB_RETURN_IF_ERROR(
        Succeeded(read(is_worker ? test_runs[0] : worker_starts[0], &byte, 1), "read"));
    return Succeeded(raise(SIGKILL), "raise");
  });
  EXPECT_TRUE(HasCode(writer.Wait(), Code::kCancelled));
  const absl::Status restarted = Reopen();
  std::ranges::for_each(test_runs, close);
  ASSERT_OK(restarted);
  EXPECT_OK(CheckContents(*db_, {{"key", "value"}}));
}

TEST_F(GuestTest, AForkedChildHoldsNoFileAndClosesNoneOfItsOwn) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Store("key", "value"));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(Fill(0, kKeysToMapTheLog));
  auto writer = std::make_unique<TableWriter>(TableWriter::Create(root_ / "table").value());
  ASSERT_OK(writer->Put("key", "value"));
  InChild([&] {
    EXPECT_FALSE(LogIsMapped());
    for (const stdfs::path& link : stdfs::directory_iterator("/proc/self/fd")) {
      EXPECT_THAT(stdfs::read_symlink(link), testing::Not(testing::StartsWith(root_)));
    }
    // These get the numbers that the library's had.
    std::array<int, 20> own{};
    std::ranges::generate(own, [] { return dup(STDERR_FILENO); });
    EXPECT_TRUE(HasCode(db_->Get("key"), Code::kFailedPrecondition, "parent of this process"));
    writer.reset();
    db_.reset();
    for (const int number : own) EXPECT_EQ(close(number), 0);
    ASSERT_OK(Reopen({.read_only = true}));
    EXPECT_OK(MatchesModel());
  });
  EXPECT_OK(writer->Finish());
}

TEST_F(GuestTest, AForkedChildNeverWaitsForATableWritersThread) {
  ASSERT_OK_AND_ASSIGN(TableWriter writer, TableWriter::Create(root_ / "table"));
  for (int key = 10'000; key < 20'000; ++key) {
    ASSERT_OK(writer.Put(std::to_string(key), std::string(1000, 'v')));
  }
  InChild([&] {
    alarm(60);
    TableWriter copy = std::move(writer);
    EXPECT_TRUE(HasCode(copy.Put("key", "v"), Code::kFailedPrecondition, "parent of this process"));
    EXPECT_TRUE(HasCode(copy.Finish(), Code::kFailedPrecondition, "parent of this process"));
  });
  ASSERT_OK(writer.Finish());
  ASSERT_OK_AND_ASSIGN(const TableReader reader, TableReader::Open(root_ / "table"));
  EXPECT_EQ(reader.key_count(), 10'000);
}

TEST_F(GuestTest, AReaderOrACopyInTheWritersProcessLeavesTheLock) {
  ASSERT_OK(Reopen());
  ASSERT_OK(DB::Open(path_, {.read_only = true}));
  stdfs::copy(path_, root_ / "copy");
  EXPECT_TRUE(HasCode(DB::Open(path_), Code::kUnavailable));
  InChild([&] { EXPECT_TRUE(HasCode(DB::Open(path_), Code::kUnavailable)); });
}

}  // namespace
}  // namespace siftdb::test
