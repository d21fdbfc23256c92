"""siftdb inside a user's build."""

import json
import re
import shutil

from user_project import WITHOUT_CODEC_FILES, UserProjectTest, exhaustive, sample

# What only kvtool, the tests and the benchmarks need.
ABSENT = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
    for name in ("nlohmann_json", "GTest", "benchmark")
]


class SubprojectTest(UserProjectTest):
    def setUp(self):
        super().setUp()
        self.copy_source()

    def settings(self, lines):
        """After configuring with `lines`: the cache, and the command that compiles each file."""
        bystander = "add_executable(bystander other.cc)\n"
        (self.home / "other.cc").touch()
        options = ("-DBUILD_TESTING=ON", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *ABSENT)
        self.configure(lines + bystander, *options)
        cache = re.findall(r"^(?:CMAKE|BUILD)_\w+:(?!INTERNAL).*", self.read("CMakeCache.txt"), re.M)
        commands = json.loads(self.read("compile_commands.json"))
        return set(cache), {entry["file"]: entry["command"] for entry in commands}

    def read(self, name):
        return (self.home / "out" / name).read_text()

    def test_it_leaves_the_parent_alone(self):
        cache_before, commands_before = self.settings("")
        shutil.rmtree(self.home / "out")
        cache, commands = self.settings(sample("add_subdirectory"))
        self.assertEqual([line for line in cache ^ cache_before if "CMAKE_PROJECT_" not in line], [])
        other, main = str(self.home / "other.cc"), str(self.home / "main.cc")
        self.assertEqual(commands[other], commands_before[other])
        self.assertNotRegex(commands[main], r" -(Wall|Werror|O|f)")
        self.assertNotRegex(" ".join(commands), "/siftdb/(tools|tests|bench|examples)/")
        self.call("cmake", "--install", "out", "--prefix", "prefix")
        self.assertFalse((self.home / "prefix").exists())

    def test_it_configures_for_c_alone_and_without_the_codecs_cmake_files(self):
        self.configure(sample("add_subdirectory"), *ABSENT, *WITHOUT_CODEC_FILES, language="C")

    @exhaustive
    def test_it_builds_for_c_alone(self):
        self.configure(sample("add_subdirectory"), *ABSENT, *WITHOUT_CODEC_FILES, language="C")
        self.build_and_run()

    @exhaustive
    def test_add_subdirectory(self):
        self.configure(sample("add_subdirectory"), *ABSENT, "-DCMAKE_CXX_FLAGS=-fno-exceptions")
        self.build_and_run()

    @exhaustive
    def test_fetch_content(self):
        self.shell(
            "git init -qb main; git add .; git -c user.name=test -c user.email= commit -qm Test",
            cwd="siftdb",
        )
        self.configure(sample("FetchContent"), f"-DSIFTDB_URL=file://{self.home}/siftdb", *ABSENT)
        self.build_and_run()
