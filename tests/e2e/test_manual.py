"""The commands in the README and the manual work, and print what the pages show."""

import os
import re
import subprocess

import pytest
from harness import find_nvcc
from manual_support import SESSION, assert_page_reads, make_checkout, type_in, with_real_sessions
from without_nvcc import REASON
from workspace import ROOT

README, TUTORIAL = ROOT / "README.md", ROOT / "docs/tutorial.md"

# What the prose around each page's sessions rests on, in order. A rewrite must keep it.
STORIES = {
    "README.md": ["results are right", "error[race-shared/data-race]"],
    "docs/tutorial.md": [
        "vector add: all 1000000 results are right",
        "vector add: all 1000000 results are right",
        "error[out-of-bounds]",
        "    66\n",
        "steps: all 256 results are right",
        "steps: result ",
        "error[race-shared/data-race]",
        "no errors",
        "advice[uncoalesced]",
        "advice[bank-conflict]",
        "no advice",
    ],
    "docs/profile.md": ["(validated)", "regression: "],
    "docs/occupancy.md": ["would give 100%", "transposePadded"],
    "docs/build-systems.md": ["[Heddle virtual]"],
}

# The project of a user who follows the README's list of commands.
PROJECT = {
    "app.cu": """
#include <cstdio>
__global__ void greet() { printf("hello from the GPU\\n"); }
int main() {
  greet<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
""",
    "Makefile": "a.out: app.cu\n\t$(NVCC) app.cu && ./a.out\n",
    "CTestTestfile.cmake": "add_test(app ./a.out)\n",
    "app.py": "import subprocess\nsubprocess.run('./a.out', check=True)\n",
}
# Its commands, each with something that it must print.
EVERYDAY = {
    "heddle run app.cu": "hello from the GPU",
    "heddle check app.cu": "no errors in 1 launch",
    "heddle profile app.cu": "Predicted for h100",
    "nvcc app.cu && heddle run ./a.out": "hello from the GPU",
    'make NVCC="heddle cc"': "hello from the GPU",
    "heddle check python3 app.py": "no errors in 1 launch",
    "heddle run --summary ctest": "greet",
    "heddle check --gpu ./a.out": "no errors in 1 launch",
}


def with_heddle_on_path(heddle):
    return heddle.env | {"PATH": f"{heddle.path.parent}{os.pathsep}{heddle.env['PATH']}"}


def followed(page, heddle, folder, **variables):
    """The page with its real output, for a reader who starts at the top of the checkout."""
    make_checkout(heddle, folder)
    # These two come first, so they must say how to find the program.
    env = heddle.env if page in {README, TUTORIAL} else with_heddle_on_path(heddle)
    text = with_real_sessions(page.read_text(), folder, env | variables)
    rest = "".join(session["output"] for session in SESSION.finditer(text))
    for phrase in STORIES[str(page.relative_to(ROOT))]:
        assert phrase in rest, text
        rest = rest.partition(phrase)[2]
    return text


def apart_from_the_compiler(text):
    """Without what the tutorial says may differ with clang."""
    text = re.sub(r"^    heddle: note: .* registers are estimated.*\n", "", text, flags=re.M)
    text = re.sub(r"(\.cu:\d+):\d+", r"\1", text)
    text = re.sub(r"\| +\^+", "| ^", text)
    return re.sub(r"\.\d\d us", " us", text)


def listed_commands(page):
    """The lines of a page's code blocks that are outside its sessions, without their comments."""
    blocks = re.findall(r"\n\n((?:    .*\n)+)", SESSION.sub("", page.read_text()))
    return [line.partition(" # ")[0].strip() for line in "".join(blocks).splitlines()]


@pytest.mark.parametrize("name", STORIES)
def test_the_sessions_are_real(heddle, tmp_path, name):
    assert_page_reads(ROOT / name, followed(ROOT / name, heddle, tmp_path))


def test_the_tutorial_needs_no_toolkit(heddle, tmp_path):
    text = followed(TUTORIAL, heddle, tmp_path, HEDDLE_TOOLKIT="none")
    assert apart_from_the_compiler(text) == apart_from_the_compiler(TUTORIAL.read_text())


def test_no_command_goes_untried():
    assert listed_commands(README) == ["make demo", "make test", *EVERYDAY]
    assert listed_commands(TUTORIAL) == []


def test_the_tutorial_quotes_the_examples():
    examples = "".join(path.read_text() for path in (ROOT / "examples").rglob("*.cu"))
    excerpts = re.findall(r"^```cuda\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S)
    assert excerpts
    assert [excerpt for excerpt in excerpts if excerpt not in examples] == []


def test_the_first_two_commands(heddle, tmp_path):
    """Both build Heddle, and one is running this test. So only the demo's last step is taken."""
    env = {name: value for name, value in heddle.env.items() if not name.startswith("MAKE")}

    def recipe(target):
        command = ["make", "--dry-run", target]
        return subprocess.check_output(command, cwd=ROOT, env=env, text=True).splitlines()

    assert any(line.startswith("ctest ") for line in recipe("test"))
    make_checkout(heddle, tmp_path)
    [(output, status)] = type_in(recipe("demo")[-1:], tmp_path, env)
    assert status == 0, output
    assert "matmul: all 250000 results are right" in output


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name, text in PROJECT.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("command", EVERYDAY)
def test_an_everyday_command(module_heddle, clang, project, command):
    if command.startswith("nvcc") and not find_nvcc():
        pytest.skip(REASON)
    env = with_heddle_on_path(module_heddle)
    if "--gpu" in command:  # Our own driver stands in for NVIDIA's.
        env["LD_LIBRARY_PATH"] = module_heddle.path.parents[1] / "lib/heddle"
    (project / "a.out").unlink(missing_ok=True)
    if "NVCC=" not in command and "app.cu" not in command:
        (project / "a.out").symlink_to(clang(PROJECT["app.cu"]))
    [(output, status)] = type_in([command], project, env)
    assert status == 0, output
    assert EVERYDAY[command] in output
