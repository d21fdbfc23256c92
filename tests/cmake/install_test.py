"""Installs this build, moves the result, and uses it in each way that the manual gives."""

import os
import re
import shutil
import unittest

from user_project import (
    BUILD_DIR,
    CACHE,
    HERE,
    SAME_TOOLS,
    WITHOUT_CODEC_FILES,
    UserProjectTest,
    exhaustive,
    sample,
)

HAS_DROP_IN = (BUILD_DIR / "bindings/leveldb/libsiftdb-leveldb.so").exists()


class MovedInstallTest(UserProjectTest):
    def setUp(self):
        super().setUp()
        self.call("cmake", "--install", BUILD_DIR, "--prefix", self.home / "installed")
        self.prefix = (self.home / "installed").rename(self.home / "moved")
        libraries = self.prefix / CACHE["CMAKE_INSTALL_LIBDIR"]
        others = os.environ.get("PKG_CONFIG_PATH", "")
        self.environment["PKG_CONFIG_PATH"] = f"{libraries}/pkgconfig:{others}"
        self.environment["LD_LIBRARY_PATH"] = str(libraries)

    def compile_by_hand(self, command):
        self.shell(command.strip() + " $LDFLAGS")

    def test_find_package(self):
        self.configure(sample("find_package"), f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.build_and_run()
        self.assertEqual(self.call(self.prefix / "bin/kvtool", "get", "db", "apple"), "red\n")
        for name in ("man/man1/kvtool.1", "bash-completion/completions/kvtool"):
            self.assertIn("explain", (self.prefix / "share" / name).read_text())

    def test_find_package_from_c_alone(self):
        self.configure(sample("find_package"), f"-DCMAKE_PREFIX_PATH={self.prefix}", language="C")
        self.build_and_run()

    def test_the_codecs_need_no_cmake_files(self):
        root = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        self.configure(sample("find_package") * 2, root, *WITHOUT_CODEC_FILES, language="C")
        self.build_and_run()

    def test_the_project_may_have_its_own_codecs(self):
        own = """add_library(Snappy::snappy INTERFACE IMPORTED)
            add_library(zstd::libzstd_static INTERFACE IMPORTED)
            target_link_libraries(Snappy::snappy INTERFACE snappy)
            target_link_libraries(zstd::libzstd_static INTERFACE zstd)
            """
        self.configure(own + sample("find_package"), f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_a_missing_codec_is_named(self):
        hidden = "set(CMAKE_FIND_LIBRARY_SUFFIXES .none)\n" + sample("find_package")
        with self.assertRaisesRegex(AssertionError, "siftdb needs zstd: install libzstd-dev"):
            self.configure(hidden, f"-DCMAKE_PREFIX_PATH={self.prefix}", *WITHOUT_CODEC_FILES)

    def test_an_unknown_component_is_refused_unless_optional(self):
        root = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        for components in ("filtre", "filter filtre"):
            with self.assertRaisesRegex(AssertionError, 'no component "filtre"'):
                self.configure(f"find_package(siftdb REQUIRED COMPONENTS {components})", root)
        lines = """find_package(siftdb REQUIRED COMPONENTS siftdb filter OPTIONAL_COMPONENTS filtre)
            file(WRITE found "${siftdb_siftdb_FOUND} ${siftdb_filter_FOUND} ${siftdb_filtre_FOUND}")"""
        self.configure(lines, root)
        self.assertEqual((self.home / "found").read_text(), "TRUE TRUE FALSE")

    def test_the_filters_need_no_codec(self):
        root = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        self.call("cmake", "-S", HERE / "outside_filter", "-B", "out", root, *SAME_TOOLS)
        self.call("cmake", "--build", "out")
        self.call("out/outside_filter")
        flags = self.call("pkg-config", "--libs", "siftdb-filter")
        self.assertIn("-lsiftdb-filter", flags)
        self.assertNotRegex(flags, "snappy|zstd")

    def test_pkg_config(self):
        self.compile_by_hand(sample("pkg-config"))
        self.call("./app", "db")
        is_shared = "libsiftdb.so.1" in self.call("objdump", "-p", "app")
        self.assertEqual(is_shared, CACHE.get("BUILD_SHARED_LIBS") == "ON")

    def test_pkg_config_from_c(self):
        program = sample("#include", "c.md")
        (self.home / "main.c").write_text(program)
        self.compile_by_hand(sample("pkg-config", "c.md"))
        self.assertEqual(self.call("./app").splitlines(), re.findall("// prints (.*)", program))

    @unittest.skipUnless(HAS_DROP_IN, "needs LevelDB's headers")
    def test_a_leveldb_program_links_to_the_drop_in(self):
        shutil.copy(HERE / "outside/leveldb_main.cc", self.home / "main.cc")
        libraries = self.environment["LD_LIBRARY_PATH"]
        self.compile_by_hand(f"c++ main.cc -L{libraries} -lsiftdb-leveldb -o app")
        self.assertEqual(self.call("./app"), "OK\n")

        # Its repair finds the kvtool that was installed with it.
        (self.home / "db/MANIFEST").unlink()
        self.assertEqual(self.call("./app"), "OK\n")
        self.assertEqual(self.call(self.prefix / "bin/kvtool", "get", "db", "apple"), "red\n")
        self.assertTrue((self.home / "db/lost").exists())


class PackageTest(UserProjectTest):
    @unittest.skipUnless(CACHE["absl_DIR"].startswith("/usr/lib/"), "needs Debian's libraries")
    @unittest.skipUnless(os.path.exists("/etc/debian_version"), "needs Debian")
    def test_it_names_its_dependencies_and_runs_away_from_the_checkout(self):
        (self.home / "build").symlink_to(BUILD_DIR)
        self.shell(sample("cpack"))
        [package] = self.home.glob("siftdb_*.deb")
        depends = self.call("dpkg-deb", "--field", package, "Depends")
        for name in (r"libabsl\d", "libabsl-dev", "libcsv3", r"libsnappy\d", r"libzstd\d"):
            self.assertRegex(depends, name)
        self.call("dpkg-deb", "--extract", package, "root")
        self.assertNotIn("PATH", self.call("objdump", "-p", "root/usr/bin/kvtool"))
        self.shell("root/usr/bin/kvtool put db apple red; root/usr/bin/kvtool get db apple")
        self.assertTrue((self.home / "root/usr/include/siftdb/c.h").exists())

        self.call("lintian", "--fail-on", "error,warning", package)
        [folder] = self.home.glob("root/usr/lib/*/pkgconfig")
        self.environment["PKG_CONFIG_PATH"] = str(folder)
        self.shell(sample("pkg-config").strip() + " $LDFLAGS")


class FromSourceTest(UserProjectTest):
    @exhaustive
    def test_the_three_commands(self):
        self.copy_source()
        self.shell(sample("--install"), cwd="siftdb")
        self.configure(sample("find_package"), f"-DCMAKE_PREFIX_PATH={self.home}/.local")
        self.build_and_run()
