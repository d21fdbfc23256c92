"""examples/replica.cc, and `kvtool backup`, beside a writer that is killed again and again."""

import os
import random
import subprocess
import time

from programs import ProgramTest, json_lines


class BesideAWriterTest(ProgramTest):
    def start(self, program, *arguments):
        command = [os.environ[program], *arguments]
        process = subprocess.Popen(command, cwd=self.home, stdout=subprocess.PIPE)
        self.addCleanup(self.kill, process)
        return process

    def kill(self, process):
        process.kill()
        process.wait()
        process.stdout.close()

    def start_writer(self, seed):
        writer = self.start("BUSY_WRITER", "source", str(seed))
        self.assertEqual(writer.stdout.readline(), b"going\n")
        return writer

    def everything(self, database):
        rows = json_lines(self.kvtool("dump", database, "--format", "jsonl", "--all-families"))
        return [row for row in rows if row["family"] != "replica"]

    def test_a_replica_stays_equal_across_kills_of_both(self):
        pauses = random.Random(1)
        for seed in range(8):
            writer = self.start_writer(seed)
            for _ in range(3):
                replica = self.start("REPLICA", "source", "copy", "--follow")
                time.sleep(pauses.uniform(0, 0.06))
                self.assertIsNone(replica.poll())
                self.kill(replica)
            self.assertIsNone(writer.poll())
            self.kill(writer)
            if seed % 3 == 1:
                self.kvtool("put", "source", "reopened", "")  # ends the wait for unlogged writes
                self.run_program("REPLICA", "source", "copy")
                self.assertEqual(self.everything("copy"), self.everything("source"))
        self.assertGreater(len(self.everything("copy")), 100)

    def test_a_replica_needs_no_new_checkpoint_after_a_kill(self):
        self.kill(self.start_writer(0))
        self.run_program("REPLICA", "source", "copy")
        self.kill(self.start_writer(4))
        self.assertEqual(self.run_program("REPLICA", "source", "copy").stderr, b"")
        self.assertEqual(self.everything("copy"), self.everything("source"))

    def test_backups_that_are_killed_leave_the_others_whole(self):
        pauses = random.Random(2)
        writer = self.start_writer(0)
        for _ in range(5):
            self.kvtool("backup", "source", "backups")
            backup = self.start("KVTOOL", "backup", "source", "backups")
            time.sleep(pauses.uniform(0, 0.03))
            self.kill(backup)
            self.kvtool("backups", "verify", "backups")
        self.kill(writer)
        self.kvtool("backup", "source", "backups")
        self.kvtool("restore", "backups", "restored")
        self.assertEqual(self.everything("restored"), self.everything("source"))
