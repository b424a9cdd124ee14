"""What Heddle adds to the start of each Python must leave that Python as it was."""

import sys

SHOW = (
    "import sys, sitecustomize; print(sitecustomize.MARK, [p for p in sys.path if 'startup' in p])"
)


def test_the_users_sitecustomize_still_runs_even_in_a_nested_run(heddle, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("MARK = 'mine'\nprint('once')\n")
    command = heddle.path, "run", sys.executable, "-c", SHOW
    assert heddle.output("run", *command, env={"PYTHONPATH": tmp_path}) == "once\nmine []\n"


def test_a_failure_in_the_users_sitecustomize_is_not_hidden(heddle, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import absent_module\n")
    result = heddle("run", sys.executable, "-c", "pass", env={"PYTHONPATH": tmp_path})
    assert "absent_module" in result.stderr


def test_a_client_that_a_hook_does_not_know_is_imported_with_a_warning(heddle, tmp_path):
    (tmp_path / "pycuda").mkdir()
    (tmp_path / "pycuda/__init__.py").touch()
    (tmp_path / "pycuda/compiler.py").write_text("VALUE = 7\n")
    program = "from pycuda import compiler as c; print(c.VALUE, type(c.__loader__).__name__)"
    result = heddle("run", sys.executable, "-c", program, env={"PYTHONPATH": tmp_path})
    assert result.stdout == "7 SourceFileLoader\n"
    assert result.stderr.startswith(
        "heddle: warning: cannot adjust this version of pycuda.compiler"
    )


def test_an_old_python_finds_no_plug_in_that_it_cannot_import(heddle):
    program = """import sys; sys.hexversion = int(sys.argv[1], 0); import sitecustomize
from importlib.metadata import entry_points; print(len(entry_points(group="pytest11")))"""
    for version, found in ("0x030800f0", "0\n"), ("0x030a00f0", "1\n"):
        command = "run", sys.executable, "-S", "-c", program, version
        assert heddle.output(*command, env={"PYTHONPATH": None}) == found
