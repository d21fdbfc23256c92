"""`kvtool import`, on directories that the engine named by ENGINE has written."""

import contextlib
import os
import random
import resource
import shutil
import signal
import subprocess
import time
import unittest

from programs import ProgramTest, flip_bits

IS_ROCKSDB = os.environ["ENGINE"] == "rocksdb"
LIBRARY = ["--library", os.environ["ENGINE_LIBRARY"]] if "ENGINE_LIBRARY" in os.environ else []
IMPORT = ["import", "source", "db", *LIBRARY]
BLOCK_BYTES = 32768


def script(steps):
    """For make_source.cc. A step is a verb, or a tuple of one and its operands."""

    def spell(word):
        return (word.hex() or "-") if isinstance(word, bytes) else str(word)

    lines = (step if isinstance(step, str) else " ".join(map(spell, step)) for step in steps)
    return "".join(f"{line}\n" for line in lines).encode()


def puts(pairs):
    return [("put", key, value) for key, value in pairs.items()]


def noise(count, value_bytes=100, seed=1):
    generator = random.Random(seed)
    return {generator.randbytes(8): generator.randbytes(value_bytes) for _ in range(count)}


@contextlib.contextmanager
def restored(path):
    """Gives the file's bytes, and puts them back afterwards."""
    original = path.read_bytes()
    yield original
    path.write_bytes(original)


class SourceTest(ProgramTest):
    def make_source(self, *steps, settings="", keep=False):
        if not keep:
            shutil.rmtree(self.home / "source", ignore_errors=True)
        self.run_program("MAKE_SOURCE", "source", settings, input=script(steps))

    def newest(self, *patterns):
        return max(path for pattern in patterns for path in (self.home / "source").glob(pattern))

    def assert_imports(self, default, **families):
        """And that nothing else has changed, or been left behind."""
        before = self.files()
        expected = {"default": default, **families}
        counts = [{"family": name, "keys": len(pairs)} for name, pairs in expected.items()]
        self.assertEqual(self.report(*IMPORT)["imported"], counts)
        for name, pairs in expected.items():
            self.assertEqual(self.contents("db", "--family", name), pairs)
        self.kvtool("verify", "db")
        shutil.rmtree(self.home / "db")
        self.assertEqual(self.files(), before)

    def assert_refused(self, complaint, status=2, arguments=IMPORT, **options):
        before = self.files()
        self.assert_fails(arguments, status, complaint, **options)
        self.assertEqual(self.files(), before)


class CopyTest(SourceTest):
    def test_the_newest_of_tables_and_log_arrives(self):
        generator = random.Random(2)
        steps, expected = [], {}
        for ending in "compact", "flush", "flush", "die":
            for _ in range(500):
                key = b"%d" % generator.randrange(800)
                if generator.random() < 0.2:
                    steps.append(("delete", key))
                    expected.pop(key, None)
                else:
                    expected[key] = generator.randbytes(generator.randrange(300))
                    steps.append(("put", key, expected[key]))
            steps.append(ending)
        self.make_source(*steps)
        self.assert_imports(expected)

    def test_any_bytes_arrive(self):
        pairs = {b"": b"empty", b"\0": b"", bytes(range(256)): b"\n", b"\xff" * 65536: b"v" * 99999}
        self.make_source(*puts(pairs))
        self.assert_imports(pairs)

    def test_an_empty_source_gives_an_empty_database(self):
        self.make_source()
        self.assert_imports({})

    def test_a_source_of_several_tables_worth_arrives(self):
        self.make_source(("fill", 80_000, 1 << 10))
        self.assertEqual(self.report(*IMPORT)["imported"][0]["keys"], 80_000)
        self.assertGreater(len(list((self.home / "db").glob("*.sst"))), 1)
        self.assertEqual(len(self.kvtool("scan", "db", "--keys-only", "--hex").split()), 80_000)

    def test_tables_that_a_crash_left_are_not_overwritten(self):
        for is_reopened in False, True:
            self.make_source(("put", b"a", b"1"))
            if is_reopened:
                self.make_source(("put", b"a", b"1"), keep=True)
            for number in range(int(self.newest("*.log").stem) + 1, 30):
                path = self.home / f"source/{number:06}.{'sst' if IS_ROCKSDB else 'ldb'}"
                if not path.exists():
                    path.write_bytes(b"unfinished")
            self.assert_imports({b"a": b"1"})

    def test_a_source_that_cannot_be_written_to_arrives(self):
        self.make_source(("put", b"a", b"1"), "flush", ("put", b"b", b"2"))
        for path in [*(self.home / "source").iterdir(), self.home / "source"]:
            path.chmod(0o555)
        self.assert_imports({b"a": b"1", b"b": b"2"})

    def test_a_torn_last_write_is_left_out(self):
        pairs = noise(20)
        for last_bytes, cuts in [(100, (1, 50, 118, 126)), (3 * BLOCK_BYTES, (1, BLOCK_BYTES))]:
            self.make_source(*puts(pairs), ("put", b"last one", b"v" * last_bytes), "die")
            log = self.newest("*.log")
            for cut in cuts:
                with self.subTest(cut=cut), restored(log) as whole:
                    log.write_bytes(whole[:-cut])
                    self.assert_imports(pairs)

    def test_zeros_after_the_last_write_are_no_damage(self):
        self.make_source(("put", b"a", b"1"), "die")
        os.truncate(self.newest("*.log"), 2 * BLOCK_BYTES)
        self.assert_imports({b"a": b"1"})


class DamageTest(SourceTest):
    def assert_damaged(self, complaint=""):
        self.assert_refused(f"the source is damaged: .*{complaint}.*all or nothing", status=1)

    def assert_whole_or_nothing(self, pairs):
        if self.run_program("KVTOOL", *IMPORT, status=(0, 1, 2)).returncode == 0:
            self.assertEqual(self.contents(), pairs)
            shutil.rmtree(self.home / "db")
        self.assertEqual(os.listdir(self.home), ["source"])

    def test_a_damaged_cut_or_missing_table(self):
        self.make_source(*puts(noise(500)), "flush")
        table = self.newest("*.sst", "*.ldb")
        with restored(table) as whole:
            flip_bits(table, len(whole) // 2)
            self.assert_damaged("checksum")
        table.write_bytes(whole[:-100])
        self.assert_refused(table.name, status=(1, 2))
        table.unlink()
        self.assert_damaged(table.stem)

    @unittest.skipIf(os.environ.get("SANITIZE"), "a sanitizer aborts where `new` would throw")
    def test_no_damage_to_a_footer_gives_wrong_contents_or_leaves_files(self):
        pairs = noise(500)
        self.make_source(*puts(pairs), "flush")
        table = self.newest("*.sst", "*.ldb")
        whole = table.read_bytes()
        for offset in range(len(whole) - 53, len(whole) - 38):
            table.write_bytes(whole[:offset] + b"\xff" * 5 + whole[offset + 5 :])
            self.assert_whole_or_nothing(pairs)

    def test_every_byte_of_a_log_and_a_manifest_counts(self):
        self.make_source(("put", b"a", b"1"), "flush", *puts(noise(2, 3)), "die")
        for path in self.newest("*.log"), self.newest("MANIFEST-*"):
            for offset in range(path.stat().st_size):
                with self.subTest(file=path.name, offset=offset), restored(path):
                    flip_bits(path, offset)
                    self.assert_damaged(path.name)

    def test_a_hole_in_a_log(self):
        self.make_source(*puts(noise(1000)), "die")
        log = self.newest("*.log")
        for start, size in (0, 512), (0, BLOCK_BYTES), (BLOCK_BYTES, BLOCK_BYTES):
            with self.subTest(start=start, size=size), restored(log) as whole:
                log.write_bytes(whole[:start] + bytes(size) + whole[start + size :])
                self.assert_damaged(f"{log.name} has a bad record at offset {start}")

    def test_a_log_that_is_cut_short_before_another(self):
        self.make_source(*puts(noise(5)), "die")
        log = self.newest("*.log")
        shutil.copy(log, log.with_name("000099.log"))
        os.truncate(log, log.stat().st_size - 1)
        self.assert_damaged(f"{log.name} is cut short")

    def test_a_missing_log(self):
        self.make_source(("put", b"a", b"1"))
        self.newest("*.log").unlink()
        self.assert_damaged("missing")

    def test_a_manifest_that_lacks_whole_edits(self):
        pairs = {b"a": b"1", b"b": b"2"}
        self.make_source(*puts(pairs)[:1], "flush", *puts(pairs)[1:], "flush")
        manifest = self.newest("MANIFEST-*")
        whole, end = manifest.read_bytes(), 0
        while end < len(whole):
            manifest.write_bytes(whole[:end])
            self.assert_whole_or_nothing(pairs)
            end += 7 + int.from_bytes(whole[end + 4 : end + 6], "little")

    def test_a_cut_or_missing_manifest(self):
        self.make_source(("put", b"a", b"1"), "flush")
        manifest = self.newest("MANIFEST-*")
        os.truncate(manifest, manifest.stat().st_size - 1)
        self.assert_damaged("cut short")
        os.truncate(manifest, 0)
        self.assert_damaged()
        manifest.unlink()
        self.assert_damaged("missing manifest")


class RefusalTest(SourceTest):
    def test_what_is_no_source(self):
        self.kvtool("put", "ours", "k", "v")
        for path in "absent", "ours", self.write("file", b"text"):
            self.assert_refused("not a LevelDB or RocksDB", arguments=["import", path, "db"])

    def test_a_target_that_exists_or_is_in_the_source(self):
        self.make_source(("put", b"a", b"1"))
        self.kvtool("put", "db", "k", "v")
        self.assert_refused("not taken")
        self.assert_refused("outside it", arguments=["import", "source", "source/new/db"])

    def test_a_running_writer(self):
        command = [os.environ["MAKE_SOURCE"], "source"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.home, bufsize=0, **pipes) as writer:
            writer.stdin.write(script([("put", b"a", b"1"), "hold"]))
            writer.stdout.readline()
            self.assert_fails(IMPORT, 2, "running writer")
            self.assertEqual(os.listdir(self.home), ["source"])
        self.assert_imports({b"a": b"1"})

    def test_a_custom_comparator(self):
        self.make_source(("put", b"a", b"1"), settings="reversed")
        self.assert_refused("custom comparator .*test.Reversed")

    def test_a_key_over_the_limit(self):
        self.make_source(("put", b"a", b"1"), ("put", b"k" * 65537, b"2"))
        self.assert_refused('family "default": key "kkk.*limit of 64 KiB')

    def test_a_library_that_is_absent_or_another(self):
        self.make_source()
        for library, complaint in ("absent.so", "cannot load"), ("libm.so.6", "too old or is not"):
            arguments = ["import", "source", "db", "--library", library]
            self.assert_refused(f"{complaint}.*install .*lib\\w+db-dev", arguments=arguments)

    def test_a_disk_that_fills(self):
        self.make_source(("fill", 2000, 1000), "flush")

        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

        self.assert_refused("too large", preexec_fn=limit_file_size)


class StalledTest(SourceTest):
    """The import stays under way, since the library that it is to load is a named pipe."""

    def start(self):
        self.make_source(("put", b"a", b"1"), "flush")
        os.mkfifo(self.home / "source/library")
        command = [os.environ["KVTOOL"], "import", "source", "db", "--library", "source/library"]
        process = subprocess.Popen(command, cwd=self.home, stderr=subprocess.PIPE)
        self.addCleanup(process.kill)
        while os.listdir(self.home) == ["source"] and process.poll() is None:
            time.sleep(0.01)
        return process

    def test_a_signal_leaves_nothing(self):
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.start()
            process.send_signal(number)
            self.assertIn(b"interrupted", process.communicate()[1])
            self.assertEqual(process.returncode, -number)
            self.assertEqual(os.listdir(self.home), ["source"])

    def test_no_writer_starts_meanwhile(self):
        process = self.start()
        refusal = self.run_program("MAKE_SOURCE", "source", input=b"", status=1)
        self.assertIn(b"lock", refusal.stderr)
        process.terminate()
        process.communicate()


@unittest.skipUnless(IS_ROCKSDB, "LevelDB has none of these")
class RocksDbTest(SourceTest):
    def test_every_family_arrives(self):
        flushed, logged = noise(50, seed=3), noise(50, seed=4)
        self.make_source(
            *[("family", b"flushed"), *puts(flushed), "flush"],
            *[("family", b"dropped"), ("put", b"a", b"1"), "drop"],
            ("family", b"empty"),
            *[("family", b"a b:#"), *puts(logged), "die"],
        )
        self.assert_imports({}, flushed=flushed, empty={}, **{"a b:#": logged})

    def test_a_family_name_over_the_limit(self):
        self.make_source(("family", b"f" * 256))
        self.assert_refused('family "fff.*255')

    def test_settings_that_change_the_files(self):
        old, new = noise(300, seed=5), noise(30, seed=6)
        for settings in [
            "enable_blob_files=true",
            "compression=kLZ4Compression;bottommost_compression=kZSTD",
            "compaction_style=kCompactionStyleUniversal;num_levels=12",
            "prefix_extractor=fixed:2;block_based_table_factory={index_type=kHashSearch}",
            "wal_compression=kZSTD",
            "track_and_verify_wals_in_manifest=true",
        ]:
            with self.subTest(settings):
                self.make_source(*puts(old), "compact", *puts(new), "die", settings=settings)
                self.assert_imports(old | new)

    def test_a_recycled_log(self):
        old, new = noise(600, seed=5), noise(30, 50, seed=6)
        settings = "recycle_log_file_num=2;wal_recovery_mode=kSkipAnyCorruptedRecords"
        steps = [*puts(old), "flush", *puts(old), "flush", *puts(new), "die"]
        self.make_source(*steps, settings=settings)
        log = self.newest("*.log")
        self.assertGreater(log.stat().st_size, BLOCK_BYTES)
        self.assert_imports(old | new)
        for offset in range(80, 170, 3):
            with self.subTest(offset=offset), restored(log):
                flip_bits(log, offset)
                self.assert_refused("bad record", status=1)

    def test_range_deletions_apply(self):
        self.make_source(*puts({b"a": b"1", b"b": b"2"}), "flush", ("delete-range", b"a", b"b"))
        self.assert_imports({b"b": b"2"})

    def test_a_checkpoint_arrives(self):
        self.make_source(("put", b"a", b"1"), ("checkpoint", bytes(self.home / "checkpoint")))
        shutil.rmtree(self.home / "source")
        (self.home / "checkpoint").rename(self.home / "source")
        self.assert_imports({b"a": b"1"})

    def test_a_copy_that_lacks_its_lock_and_its_log(self):
        self.make_source(("put", b"a", b"1"))
        self.newest("LOCK").unlink()
        self.newest("*.log").unlink()
        for options in [], ["--checkpoint"]:
            self.assert_refused("missing its .log", status=1, arguments=IMPORT + options)

    def test_only_the_user_can_tell_a_checkpoint_from_a_backup_with_logs_elsewhere(self):
        checkpoint = ("checkpoint", bytes(self.home / "checkpoint"))
        self.make_source(("put", b"a", b"1"), checkpoint, settings=f"wal_dir={self.home}/logs")
        shutil.rmtree(self.home / "source")
        (self.home / "checkpoint").rename(self.home / "source")
        for log in (self.home / "source").glob("*.log"):
            log.unlink()
        self.assert_refused("wal_dir.*--checkpoint")
        self.kvtool(*IMPORT, "--checkpoint")
        self.assertEqual(self.contents(), {b"a": b"1"})

    def test_a_damaged_or_missing_blob_file(self):
        self.make_source(*puts(noise(50)), "flush", settings="enable_blob_files=true")
        blobs = self.newest("*.blob")
        flip_bits(blobs, blobs.stat().st_size // 2)
        self.assert_refused("damaged.*CRC", status=1)
        blobs.unlink()
        self.assert_refused(f"damaged.*{blobs.name}", status=1)

    def test_built_in_merge_operators_apply(self):
        one, two = (number.to_bytes(8, "little") for number in (1, 2))
        for operator, operand, merged in [
            ("uint64add", one, two),
            ("{id=StringAppendOperator;delimiter=:}", b"x", b"x:x"),
        ]:
            merge = ("merge", b"k", operand)
            self.make_source(merge, "flush", merge, settings=f"merge_operator={operator}")
            self.assert_imports({b"k": merged})

    def test_custom_merge_operands_are_refused_until_compacted(self):
        merges = [("put", b"k", b"a"), "flush", ("merge", b"k", b"b")]
        for ending in "die", "flush":
            self.make_source(*merges, ending, settings="custom-merge")
            self.assert_refused(r"custom merge operator or delimiter \(test.Prepend\)")
        self.make_source(settings="merge_operator=stringappend", keep=True)
        self.assert_refused("custom merge operator .*test.Prepend")
        self.make_source(*merges, "compact", settings="custom-merge")
        self.assert_imports({b"k": b"ba"})

    def test_a_time_to_live_even_after_plain_openings(self):
        self.make_source(("put", b"a", b"1"), settings="ttl")
        for _ in range(3):
            self.assert_refused("DBWithTTL")
            self.make_source(keep=True)
        self.assert_refused("DBWithTTL")

    def test_wide_columns(self):
        for ending in "die", "flush":
            self.make_source(("family", b"f"), *puts(noise(50)), ("entity", b"k", b"v"), ending)
            self.assert_refused('family "f": key "k" has wide columns')
        self.make_source(("entity", b"k", b"v"), "flush", ("put", b"k", b"plain"))
        self.assert_imports({b"k": b"plain"})

    def test_settings_that_cannot_be_carried(self):
        for settings, complaint in [
            ("timestamps", "user timestamps"),
            (f"wal_dir={self.home}/logs", "wal_dir"),
            ("table_factory=PlainTable;allow_mmap_reads=true", "PlainTable"),
        ]:
            self.make_source(settings=settings)
            self.assert_refused(complaint)

    def test_a_source_without_its_options(self):
        self.make_source(("put", b"a", b"1"))
        self.newest("OPTIONS-*").write_bytes(b"")
        self.assert_refused("damaged.*OPTIONS", status=1)
        for path in (self.home / "source").glob("OPTIONS-*"):
            path.unlink()
        self.assert_refused("no OPTIONS file")

    def test_a_format_that_is_newer_than_the_library(self):
        self.make_source(("put", b"a", b"1"), "flush")
        options, table = self.newest("OPTIONS-*"), self.newest("*.sst")
        options.write_text(options.read_text().replace("rocksdb_version=", "rocksdb_version=9"))
        flip_bits(table, -10)  # in the footer's format version
        self.assert_refused("too old: it is RocksDB [0-9.]+, and 9[0-9.]+ wrote.*conda-forge")
