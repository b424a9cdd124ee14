"""find_package(Heddle) and heddle_add_test. test_packages.py finds the installed ones."""

import json
import subprocess

import pytest
from package_support import PROGRAM


@pytest.fixture
def project(heddle, tmp_path):
    """`project(TEXT)` configures a project, and `project.ctest(FLAG...)` tests it."""
    source, build = tmp_path / "a project", tmp_path / "its build"
    source.mkdir()

    def run(*command):
        return subprocess.run(command, env=heddle.env, capture_output=True, text=True, check=False)

    def configure(text, version=""):
        (source / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.10)\nproject(User NONE)\nenable_testing()\n"
            f"find_package(Heddle {version} REQUIRED)\nfind_package(Heddle)\n{text}"
        )
        return run("cmake", "-S", source, "-B", build, f"-DHeddle_DIR={package}")

    package = heddle.path.parents[1] / "share/cmake/Heddle"
    configure.build = build
    configure.ctest = lambda *flags: run("ctest", "--test-dir", build, *flags)
    return configure


def listed(project):
    tests = json.loads(project.ctest("--show-only=json-v1").stdout)["tests"]
    return {test["name"]: test for test in tests}


def test_only_the_check_of_the_bug_fails(project, clang):
    result = project(f"""
        heddle_add_test(NAME right COMMAND bump)
        heddle_add_test(NAME a/wrong COMMAND bump 1 SARIF_DIRECTORY "the reports" TOOLS check)
        add_executable(bump IMPORTED)
        set_target_properties(bump PROPERTIES IMPORTED_LOCATION "{clang(PROGRAM, "-lineinfo")}")
    """)
    assert (result.returncode, result.stderr) == (0, "")
    assert "0 tests failed out of 2" in project.ctest("-R", "right").stdout
    assert "1 tests failed out of 2" in project.ctest("-L", "heddle-check").stdout
    sarif = json.loads((project.build / "the reports/a/wrong.sarif").read_text())
    assert sarif["runs"][0]["results"][0]["level"] == "error"


def test_a_source_beside_the_project(project, tmp_path):
    (tmp_path / "a project/app.cu").write_text("int main() {}")
    assert project("heddle_add_test(NAME t COMMAND app.cu TOOLS run)").returncode == 0
    assert "0 tests failed out of 1" in project.ctest().stdout


def test_words_stay_as_they_are(project, heddle):
    result = project(r"""
        heddle_add_test(NAME t COMMAND echo "" "a;b" "[" "c d\\" [[${x}"]] "$<UPPER_CASE:e>" OFF
          TOOLS profile run check OPTIONS --device a100 CHECK_OPTIONS --kernel "k[0;"
          PROFILE_OPTIONS --details WORKING_DIRECTORY / PROPERTIES TIMEOUT 7 LABELS "x;y")
    """)
    assert (result.returncode, result.stderr) == (0, "")
    tests, words = listed(project), ["--", "echo", "", "a;b", "[", "c d\\", '${x}"', "E", "OFF"]
    for tool, flags in {"run": [], "check": ["--kernel", "k[0;"], "profile": ["--details"]}.items():
        test = tests.pop(f"t.{tool}")
        assert test["command"] == [str(heddle.path), tool, "--device", "a100", *flags, *words]
        assert {each["name"]: each["value"] for each in test["properties"]} == {
            "LABELS": ["heddle", f"heddle-{tool}", "x", "y"],
            "TIMEOUT": 7,
            "WORKING_DIRECTORY": "/",
        }
    assert not tests


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "needs a NAME and a COMMAND"),
        ("NAME t", "needs a NAME and a COMMAND"),
        ("t true", "unexpected argument 't'"),
        ("NAME t u COMMAND true", "unexpected argument 'u'"),
        ("NAME t COMMAND true TOOLS race", "not 'race'"),
    ],
)
def test_mistakes_are_named(project, arguments, message):
    result = project(f"heddle_add_test({arguments})")
    assert result.returncode != 0
    assert message in " ".join(result.stderr.split())


def test_versions(project, heddle):
    assert project("", heddle.output("--version").split()[1]).returncode == 0
    assert "compatible" in project("", "99").stderr
