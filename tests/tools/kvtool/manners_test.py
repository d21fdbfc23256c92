"""What all of kvtool's commands share: help, usage errors, escapes and failed output."""

import contextlib
import fcntl
import os
import pathlib
import pty
import re
import signal
import struct
import subprocess
import termios

from programs import ProgramTest, flip_bits

COMMANDS = (
    "put get delete scan load dump inspect explain probe verify repair checkpoint ingest compact "
    "refilter help manual completion"
).split()


class UsageTest(ProgramTest):
    def test_every_command_has_help(self):
        overview = self.kvtool("--help").decode()
        for command in COMMANDS:
            self.assertIn(f"\n  {command} ", overview)
            for flag in ("-h", "--help"):
                shown = self.kvtool(command, flag).decode()
                self.assertRegex(shown, rf"(?s)Usage: kvtool {command} .*Example")

    def test_help_is_a_command_too(self):
        for words in ([], ["put"], ["family"], ["family", "create"]):
            self.assertEqual(self.kvtool("help", *words), self.kvtool(*words, "--help"))

    def test_the_nearest_command_is_suggested(self):
        for line, nearest in [("sacn db", "scan"), ("DUMP", "dump"), ("help lod", "load"), ("famly list", "family"), ("family crate", "create")]:
            self.assert_fails(line.split(), 2, f'did you mean "{nearest}"')
        self.assert_fails(["xyzzy"], 2, "'xyzzy'; try")

    def test_the_man_page_and_the_docs_have_every_command_and_option(self):
        page = self.kvtool("manual").decode().replace("\\-", "-").replace("\\&", "")
        docs = (pathlib.Path(__file__).parents[3] / "docs/kvtool.md").read_text(encoding="utf-8")
        for command in COMMANDS:
            self.assertIn(f"\n.SS {command}", page)
            self.assertIn(f"`{command}", docs)
            options = self.kvtool(command, "-h").decode().split("Options:")[1].split("\n\n")[0]
            for option in set(re.findall(r"--[a-z-]+", options)) - {"--help"}:
                self.assertIn(option, page)
                self.assertIn(option, docs)

    def test_bash_completes_commands_options_and_choices(self):
        self.write("completion", self.kvtool("completion"))
        script = 'source completion; COMP_WORDS=("$0" "$@") COMP_CWORD=$#; _kvtool; echo "${COMPREPLY[*]}"'
        for words, offered in [
            ("re", "refilter repair restore"),
            ("filter m", "merge"),
            ("scan db --re", "--reverse"),
            ("load db a --format l", "ldb lines"),
            ("filter build --kind c", "cuckoo counting"),
            ("scan d", ""),
        ]:
            command = ["bash", "-c", script, "kvtool", *words.split()]
            self.assertEqual(subprocess.check_output(command, cwd=self.home, text=True), offered + "\n")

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
            ("put db k v --fam f", "unknown option --fam"),
            ("put db k v --family", "--family needs a value"),
            ("put db k v --hex=no", "--hex takes no value"),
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

    def test_a_filter_never_replaces_its_keys(self):
        self.write("keys", b"apple\n")
        with open(self.home / "keys", "rb") as keys:
            for source in ("keys", "-"):
                self.assert_fails(["filter", "build", "-o", "keys", source], 2, "replace", stdin=keys)
        self.assertEqual((self.home / "keys").read_bytes(), b"apple\n")


class OutputTest(ProgramTest):
    def test_a_pipe_gets_the_exact_value(self):
        self.make_database()
        self.assertEqual(self.kvtool("get", "db", "bytes"), bytes(range(256)) + b"\n")

    def test_a_pipe_gets_the_exact_rows(self):
        self.make_database()
        expected = {bytes([byte]): bytes([byte, byte]) for byte in range(256)}
        expected[b"bytes"] = bytes(range(256))
        expected.update({b"row%04d" % row: b"%20d" % row for row in range(5000)})
        self.assertEqual(self.contents(), expected)
        rows = b"".join(b"%s\t%s\n" % row for row in sorted(expected.items()))
        self.assertEqual(self.kvtool("scan", "db"), rows)

    def test_a_terminal_gets_columns_units_and_colour(self):
        self.kvtool("load", "db", self.write("a.csv", "a,1\n日本,2\nlonger,3\n".encode()))
        shown = self.kvtool_on_terminal("scan", "db", LC_ALL="C.UTF-8")
        self.assertEqual(shown.decode(), "a       1\nlonger  3\n日本    2\n")
        size = ("filter", "size", "--keys", "1e6", "--fpr", "1%")
        self.assertRegex(self.kvtool_on_terminal(*size), rb"keys +1,000,000\n.* 1%\nsize +1.21 MB\n")
        self.assertRegex(self.kvtool(*size), rb"keys\t1000000\nrate\t0.01\nbytes\t12\d{5}\n")
        self.assertIn(b"\x1b[32mok", self.kvtool_on_terminal("verify", "db", NO_COLOR=""))
        self.assertNotIn(b"\x1b", self.kvtool_on_terminal("verify", "db") + self.kvtool("verify", "db"))

    def shown_in_columns(self, width, line):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
        command = [os.environ["KVTOOL"], *line.split()]
        environment = {**os.environ, "NO_COLOR": "1", "LC_ALL": "C.UTF-8"}
        shown = b""
        with subprocess.Popen(command, cwd=self.home, env=environment, stdout=terminal, stderr=subprocess.DEVNULL):
            os.close(terminal)
            with contextlib.suppress(OSError):  # how Linux marks the end
                while chunk := os.read(screen, 4096):
                    shown += chunk
        return shown.decode()

    def test_reports_fit_the_terminal_and_lose_nothing(self):
        self.make("layers")
        self.kvtool("put", "db", "Ж" * 150, "")
        self.kvtool("compact", "db")
        table = self.home / "db" / self.report("inspect", "db")["tables"][0]["file"]
        flip_bits(table, self.report("inspect", table, "--blocks")["blocks"][-1]["offset"])
        for width in (30, 80, 120):
            for line in ("inspect db", f"inspect {table}", "verify db", f"repair db -o saved{width}"):
                shown = self.shown_in_columns(width, line)
                self.assertLessEqual(max(map(len, shown.splitlines())), width, shown)
                self.assertEqual(shown.count("Ж"), 150, shown)

    def test_long_work_shows_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        command = [os.environ["KVTOOL"], "load", "db", "-", "--format", "lines"]
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
        environment = {**os.environ, "TERM": "xterm"}
        with subprocess.Popen(command, cwd=self.home, env=environment, **options) as loader:
            os.close(terminal)
            loader.stdin.write(b"key\n")
            loader.stdin.flush()
            self.assertRegex(os.read(screen, 4096), rb"reading \d+ B, \d+ B/s")
            self.assertNotIn(b"reading", loader.communicate()[0])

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
        self.assertEqual(self.kvtool_on_terminal("scan", "db"), shown + b"  " + shown + b"\n")

    def test_complaints_are_escaped(self):
        self.assert_fails(["scan", "\x1b[2J"], 2, r"\\x1b\[2J")

    def printing_commands(self):
        table = self.make_database()
        on_table = [[command, table] for command in ("inspect", "dump", "verify")]
        return [["get", "db", "bytes"], ["scan", "db"], ["--help"], ["dump", "db"], *on_table]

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
