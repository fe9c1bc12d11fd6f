"""Orrery works away from its checkout: installed from a release archive, as a subproject, and by pip.

All take the last commit, not the work tree. They build without optimisation, which changes no result.
"""
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists() or not shutil.which("git"), reason="needs a git checkout")
QUICK = ["--buildtype=plain", "--libdir=lib"]
SHORT_REHEAT = ["run", "reheat.yaml", "--runs", "2", "--json"]


def call(*command: str | Path, cwd: Path, prefix: Path | None = None) -> str:
    paths = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"} if prefix else {}
    done = subprocess.run(command, cwd=cwd, env=os.environ | paths, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def flags(prefix: Path, *options: str) -> list[str]:
    return shlex.split(call("pkg-config", "--cflags", "--libs", *options, "orrery", cwd=prefix, prefix=prefix))


def assert_runs_reheat(prefix: Path, folder: Path) -> None:
    shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
    built = os.environ.get("ORRERY", ROOT / "build/cli/orrery")
    installed, expected = (call(program, *SHORT_REHEAT, "--kernel", "compiled", cwd=folder)
                           for program in (prefix / "bin/orrery", built))
    assert installed == expected


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """An installation from a `meson dist` archive, whose sources and build are then deleted."""
    work, installed = tmp_path_factory.mktemp("archive"), tmp_path_factory.mktemp("prefix")
    call("git", "clone", "-q", ROOT.as_uri(), "clone", cwd=work)
    call("meson", "setup", "dist", "clone", "-Dtests=disabled", cwd=work)
    call("meson", "dist", "-C", "dist", "--no-tests", "--formats", "gztar", cwd=work)
    call("tar", "xf", *work.glob("dist/meson-dist/*.tar.gz"), cwd=work)
    call("meson", "setup", "build", *work.glob("orrery-*"), f"--prefix={installed}", "-Dtests=disabled", *QUICK,
         cwd=work)
    call("meson", "install", "-C", "build", cwd=work)
    shutil.rmtree(work)
    return installed


def test_the_command_runs_the_main_job(prefix: Path, tmp_path: Path) -> None:
    assert_runs_reheat(prefix, tmp_path)


@pytest.mark.skipif(not shutil.which("man"), reason="needs man")
def test_the_man_page_has_every_option(prefix: Path) -> None:
    page = call("env", "LC_ALL=C", "MANWIDTH=200", "man", "-l", "share/man/man1/orrery.1", cwd=prefix)
    options = set(re.findall(r"--[a-z-]+", call("bin/orrery", "--help", cwd=prefix)))
    assert options and options <= set(re.findall(r"--[a-z-]+", page))


@pytest.mark.parametrize("library", [["--dynamic", "liborrery.so"], ["--extern-only", "liborrery.a"]])
def test_every_symbol_has_the_prefix(prefix: Path, library: list[str]) -> None:
    symbols = re.findall(r"^\w+ \w (\S+)$", call("nm", "--defined-only", *library, cwd=prefix / "lib"), re.M)
    assert "orr_model_new" in symbols
    assert not [symbol for symbol in symbols if not symbol.startswith("orr_")]


@pytest.mark.parametrize("compiler, language", [("cc", "c"), ("c++", "c++")])
def test_each_header_compiles_alone(prefix: Path, compiler: str, language: str, tmp_path: Path) -> None:
    for header in prefix.glob("include/orrery/*.h"):
        (tmp_path / header.stem).write_text(f"#include <orrery/{header.name}>\n")
    call(compiler, "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-x", language, *tmp_path.iterdir(), *flags(prefix),
         cwd=tmp_path)


def test_a_cpp_program_links(prefix: Path, tmp_path: Path) -> None:
    (tmp_path / "main.cpp").write_text("#include <orrery/orrery.h>\nint main() { orr_env_free(orr_env_new()); }\n")
    call("c++", "main.cpp", *flags(prefix), cwd=tmp_path)
    call("./a.out", cwd=tmp_path, prefix=prefix)


def test_the_c_example_agrees_shared_and_static(prefix: Path, tmp_path: Path) -> None:
    shutil.copy(ROOT / "examples/reheat.c", tmp_path)
    call("cc", "-O2", "reheat.c", "-o", "shared", *flags(prefix), cwd=tmp_path)
    private = [str(prefix / "lib/liborrery.a") if flag == "-lorrery" else flag for flag in flags(prefix, "--static")]
    call("cc", "-O2", "reheat.c", "-o", "static", "-Wl,--as-needed", *private, cwd=tmp_path)
    assert call("./shared", cwd=tmp_path, prefix=prefix) == call("./static", cwd=tmp_path) != ""


def test_as_a_subproject_from_a_git_url(tmp_path: Path) -> None:
    project = tmp_path / "project"
    (project / "subprojects").mkdir(parents=True)
    (project / "subprojects/orrery.wrap").write_text(
        f"[wrap-git]\nurl = {ROOT.as_uri()}\nrevision = head\n[provide]\ndependency_names = orrery\n")
    (project / "meson.build").write_text(
        "project('user', 'c')\nexecutable('reheat', 'reheat.c', dependencies: dependency('orrery'))\n")
    shutil.copy(ROOT / "examples/reheat.c", project)
    call("meson", "setup", "build", "--force-fallback-for=orrery", f"--prefix={tmp_path}/prefix", *QUICK,
         "-Dorrery:hdf5=disabled", "-Dorrery:mpi=disabled", cwd=project)
    call("meson", "install", "-C", "build", cwd=project)
    assert call("build/reheat", cwd=project)
    shutil.rmtree(project)
    assert_runs_reheat(tmp_path / "prefix", tmp_path / "work")


@pytest.mark.skipif(not all(map(importlib.util.find_spec, ["mesonpy", "cffi", "pip", "scipy", "tqdm"])),
                    reason="needs pip, meson-python and the package's requirements")
def test_pip_installs_a_wheel_from_a_git_url(tmp_path: Path) -> None:
    """pip clones the URL, builds that as it does any checkout, and deletes it."""
    prefix = tmp_path / "venv"
    call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", prefix, cwd=tmp_path)
    python = prefix / "bin/python"
    call(python, "-m", "pip", "wheel", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir",
         "--config-settings=setup-args=-Doptimization=0", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    call(python, "-m", "pip", "install", "--no-index", *tmp_path.glob("orrery-*.whl"), cwd=tmp_path)
    package = Path(call(python, "-c", "import orrery; print(orrery.__file__)", cwd=tmp_path).strip()).parent
    assert package.is_relative_to(prefix) and (package / "py.typed").exists()
    assert_runs_reheat(prefix, tmp_path / "work")
    call(python, "-m", "pytest", "-q", "-p", "no:cacheprovider", ROOT / "tests/python/test_package_examples.py",
         cwd=tmp_path)
