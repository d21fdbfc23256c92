"""What all of kvtool's commands share: help, usage errors, escapes and failed output."""

import os
import signal

from programs import ProgramTest, rows

COMMANDS = ("put", "get", "delete", "scan", "compact", "inspect", "dump", "verify")


class UsageTest(ProgramTest):
    def test_every_command_has_help(self):
        overview = self.kvtool("--help").decode()
        for command in COMMANDS:
            self.assertIn(f"\n  {command} ", overview)
            for flag in ("-h", "--help"):
                self.assertIn(f"Usage: kvtool {command} ", self.kvtool(command, flag).decode())

    def test_version(self):
        self.assertRegex(self.kvtool("--version"), rb"^kvtool \d+\.\d+\.\d+\n$")

    def test_usage_errors_change_nothing(self):
        for line, complaint in [
            ("", "command is required"),
            ("set db k v", "no command is called 'set'"),
            ("put db k", "VALUE is required"),
            ("put db k v more", "more"),
            ("put db k v ++", r"\+\+"),
            ("put db k v -- -h", "-h"),
            ("put db -key v", "unknown option -key"),
            ("put db k --version", "unknown option --version"),
            ("put db k -h", "help flag"),
            ("put db k -hot", "help flag"),
            ("put db k v --help", "help flag"),
            ("put --help db k v", "help flag"),
            ("--help put db k v", "stand alone"),
            ("--version put db k v", "stand alone"),
        ]:
            self.assert_fails(line.split(), 2, complaint)
        self.assertEqual(self.files(), {})


class OutputTest(ProgramTest):
    def test_a_pipe_gets_the_exact_value(self):
        self.make_database()
        self.assertEqual(self.kvtool("get", "db", "bytes"), bytes(range(256)) + b"\n")

    def test_scan_can_be_read_back_to_the_same_bytes(self):
        self.make_database()
        expected = {bytes([byte]): bytes([byte, byte]) for byte in range(256)}
        expected[b"bytes"] = bytes(range(256))
        expected.update({b"row%04d" % row: b"%20d" % row for row in range(5000)})
        output = self.kvtool("scan", "db")
        self.assertEqual(rows(output), sorted(expected.items()))
        self.assertRegex(output, rb"\A[ -~\t\n]*\Z")

    def test_a_terminal_gets_words_but_no_controls(self):
        words = "Zoë Ångström 日本語 🍎".encode()
        cases = [
            (words, words),
            (b"\x1b[2J\x7f\t\r\n", rb"\x1b[2J\x7f\t\r\n"),
            (rb"\x1b", rb"\\x1b"),
            ("\u009b\u202e".encode(), rb"\xc2\x9b\xe2\x80\xae"),  # controls beyond ASCII
            (b"caf\xe9s", rb"caf\xe9s"),  # Latin-1
            (b"\xc0\xaf\xe0\x81\x81", rb"\xc0\xaf\xe0\x81\x81"),  # spelled too long
            (b"\xed\xa0\x80\xf4\x90\x80\x80", rb"\xed\xa0\x80\xf4\x90\x80\x80"),  # no characters
            (b"\xe6\x97", rb"\xe6\x97"),  # cut short
        ]
        raw, shown = (b" ".join(column) for column in zip(*cases))
        self.kvtool("put", "db", raw, raw)
        self.assertEqual(self.kvtool_on_terminal("get", "db", raw), shown + b"\n")
        self.assertEqual(self.kvtool_on_terminal("scan", "db"), shown + b"\t" + shown + b"\n")

    def test_complaints_are_escaped(self):
        self.assert_fails(["scan", "\x1b[2J"], 2, r"\\x1b\[2J")

    def printing_commands(self):
        table = self.make_database()
        on_table = [[command, table] for command in ("inspect", "dump", "verify")]
        return [["get", "db", "bytes"], ["scan", "db"], ["--help"], ["put", "--help"], *on_table]

    def test_a_failed_write_is_an_error(self):
        with open("/dev/full", "wb") as full:
            for arguments in self.printing_commands():
                self.assert_fails(arguments, 2, "standard output: No space", stdout=full)

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for arguments in self.printing_commands():
            # Python ignores SIGPIPE, and here passes that on.
            result = self.run_program(
                "KVTOOL", *arguments, status=-signal.SIGPIPE, stdout=writer, restore_signals=False
            )
            self.assertEqual(result.stderr, b"")
