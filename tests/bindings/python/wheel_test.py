"""The wheel that SIFTDB_WHEEL names, in a fresh environment away from the checkout."""

import ast
import enum
import inspect
import os
import pathlib
import re
import subprocess
import sys
import venv

import pytest
import siftdb

RUNTIME = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    if "SIFTDB_WHEEL" not in os.environ:
        pytest.skip("SIFTDB_WHEEL is not set")
    folder = tmp_path_factory.mktemp("fresh")
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-index", os.environ["SIFTDB_WHEEL"]], check=True)
    return folder


def output_of(folder, *command):
    return subprocess.check_output(command, cwd=folder, env={}, text=True, timeout=60)


def test_the_package_and_kvtool_share_a_database(fresh):
    program = (
        "import siftdb; siftdb.open('db', compression='zstd').put_many_if_absent('k l'.split())"
    )
    output_of(fresh, "bin/python", "-c", program)
    output_of(fresh, "bin/kvtool", "put", "db", "k", "value")
    assert output_of(fresh, "bin/kvtool", "get", "db", "k").strip() == "value"
    assert siftdb.__version__ in output_of(fresh, "bin/kvtool", "--version")


def test_it_loads_only_its_own_libraries_and_the_runtimes(fresh):
    (package,) = fresh.glob("lib/*/site-packages/siftdb")
    for binary in (*package.glob("_core*.so"), package / "bin/kvtool"):
        loaded = re.findall(r"(\S+) => (\S+)", subprocess.check_output(["ldd", binary], text=True))
        carried = [pathlib.Path(path) for name, path in loaded if not RUNTIME.match(name)]
        assert {path.resolve().parent for path in carried} == {package.resolve() / "lib"}
        assert all(path.name.startswith("siftdb-") for path in carried)


def test_it_has_every_source_file_and_stub(fresh):
    (package,) = fresh.glob("lib/*/site-packages/siftdb")
    source = pathlib.Path(__file__).parents[3] / "bindings/python/siftdb"
    assert {path.name for path in source.glob("*.*")} <= {path.name for path in package.iterdir()}


def test_the_stub_names_what_the_module_has():
    stub = ast.parse(pathlib.Path(siftdb.__file__).with_name("_core.pyi").read_text())
    classes = {node.name: node for node in stub.body if isinstance(node, ast.ClassDef)}

    def declared(name):
        node = classes[name]
        bases = [base for base in map(ast.unparse, node.bases) if base in classes]
        own = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
        return own.union(*map(declared, bases))

    def public(names):
        return {name for name in names if name[0] != "_"}

    assert "Space" in classes
    for name in public(classes):
        native = getattr(siftdb._core, name)
        if not issubclass(native, enum.Enum):
            assert public(declared(name)) == public(dir(native)), name


def test_every_public_name_has_a_docstring():
    for name in siftdb.__all__:
        public = getattr(siftdb, name)
        assert public.__doc__, name
        for member, value in vars(public).items() if inspect.isclass(public) else ():
            if member[0] != "_" and (inspect.isfunction(value) or isinstance(value, property)):
                assert value.__doc__, f"{name}.{member}"
