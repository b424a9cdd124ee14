"""action.yml: its shell steps really run, as GitHub's runner would run them. The steps that use
other actions are only recorded."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
import yaml
from package_support import PROGRAM
from workspace import ROOT, development_cache

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


class Runner:
    def __init__(self, heddle, folder):
        self.workspace, self.action = folder / "a workspace", ROOT
        self.files = {name: folder / name for name in ("GITHUB_OUTPUT", "GITHUB_PATH")}
        self.env = heddle.env | self.files | {"RUNNER_TEMP": folder / "a temp"}
        self.env["PATH"] = f"{heddle.path.parent}:/usr/bin:/bin"
        self.cache = {}
        self.workspace.mkdir()
        self.env["RUNNER_TEMP"].mkdir()

    def __call__(self, **inputs):
        """Whether the action succeeds. Afterwards `log`, `uploads` and `outputs` say more."""
        self.values = {f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()}
        self.values |= {f"inputs.{name.replace('_', '-')}": str(v) for name, v in inputs.items()}
        self.log, self.uploads, self.path = "", [], self.env["PATH"]
        steps = (step for step in ACTION["runs"]["steps"] if self.holds(step.get("if")))
        succeeded = all(self.run(step) if "run" in step else self.use(step) for step in steps)
        self.outputs = self.filled({name: o["value"] for name, o in ACTION["outputs"].items()})
        return succeeded

    def holds(self, condition):
        parts = condition.split(" && ") if condition else []
        tests = (re.fullmatch(r"(\S+) (==|!=) '(.*)'", part).groups() for part in parts)
        return all((self.values.get(name, "") == text) == (op == "==") for name, op, text in tests)

    def filled(self, table):
        names = {key: re.fullmatch(r"\$\{\{ (\S+) }}", text)[1] for key, text in table.items()}
        return {key: self.values.get(name, "") for key, name in names.items()}

    def run(self, step):
        for file in self.files.values():
            file.write_text("")
        env = self.env | {"GITHUB_ACTION_PATH": self.action, "PATH": self.path}
        result = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            env=env | self.filled(step["env"]),
            cwd=self.workspace,
            capture_output=True,
            text=True,
        )
        self.log += result.stdout + result.stderr
        given = self.files["GITHUB_OUTPUT"].read_text()
        for name, _, value in re.findall(r"(?ms)^(\w+)<<(\w+)\n(.*?)\n\2$", given):
            self.values[f"steps.{step['id']}.outputs.{name}"] = value
        for folder in self.files["GITHUB_PATH"].read_text().splitlines():
            self.path = f"{folder}:{self.path}"
        self.values[f"steps.{step.get('id')}.outcome"] = (
            "failure" if result.returncode else "success"
        )
        return result.returncode == 0

    def use(self, step):
        given = self.filled(step["with"])
        if "cache/save" in step["uses"]:
            self.cache[given["key"]] = Path(given["path"]).read_bytes()
            return True
        if "cache/restore" not in step["uses"]:
            self.uploads.append(given)
        elif given["key"] in self.cache:
            Path(given["path"]).write_bytes(self.cache[given["key"]])
            self.values[f"steps.{step['id']}.outputs.cache-hit"] = "true"
        return True


@pytest.fixture
def runner(heddle, tmp_path):
    return Runner(heddle, tmp_path)


@pytest.fixture(scope="module")
def program(clang):
    return shlex.quote(str(clang(PROGRAM, "-lineinfo")))


@pytest.fixture
def archive(heddle, tmp_path):
    """It has the layout of the real one, which test_packages.py tries."""
    link = tarfile.TarInfo("heddle/bin/heddle")
    link.type, link.linkname = tarfile.SYMTYPE, str(heddle.path)
    with tarfile.open(tmp_path / "an: $(archive).tar.gz", "w:gz") as tar:
        tar.addfile(link)
    return Path(tar.name)


def results(upload):
    return json.loads(Path(upload["sarif_file"]).read_text())["runs"][0]["results"]


def test_a_bug_is_uploaded_and_then_fails(runner):
    (runner.workspace / "my kernels").mkdir()
    (runner.workspace / "my kernels/bump.cu").write_text(PROGRAM)
    flags = "--only memory\n-X --compiler=clang"
    assert not runner(command="'my kernels/bump.cu' wrong\n", flags=flags, category="a b")
    assert runner.log.endswith("::error::heddle check found bugs\n")
    assert runner.uploads == [{"sarif_file": runner.outputs["sarif"], "category": "a b"}]
    place = results(runner.uploads[0])[0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20kernels/bump.cu"
    assert place["region"]["startLine"] == 3
    assert runner.outputs["status"] == "66"
    assert json.loads(Path(runner.outputs["json"]).read_text())["checks"] == ["memory"]


def test_a_clean_run_passes(runner, program):
    assert runner(command=program), runner.log
    assert (runner.outputs["status"], results(runner.uploads[0])) == ("0", [])


def test_findings_need_not_fail_but_a_command_does(runner, program):
    assert runner(command=f"{program} 1", fail_on_findings="false", upload="false"), runner.log
    assert (runner.outputs["status"], runner.uploads) == ("66", [])
    failing = shlex.join(["sh", "-c", f"{program} 1\nexit 3"])
    assert not runner(command=failing, fail_on_findings="false")
    assert "::error::the command failed" in runner.log
    assert results(runner.uploads[0])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"command": "true"}, "nothing was checked"),
        ({"command": "./missing"}, "status 127"),
        ({"command": "true", "flags": "--wrong"}, "status 125"),
        ({"command": "true && false"}, "`command` has '&'"),
        ({"command": "true\nfalse"}, r"`command` has '\n'"),
        ({"command": "true", "flags": "--device $GPU"}, "`flags` has '$'"),
        ({"command": "echo 'a"}, "cannot be split"),
        ({"command": "true", "upload": "yes"}, "takes true or false"),
        ({"archive": "missing.tar.gz"}, "is not a file"),
    ],
)
def test_what_checks_nothing_fails_and_uploads_nothing(runner, inputs, message):
    assert not runner(**inputs)
    assert message in runner.log.split("::error::")[1]
    assert runner.uploads == []


def test_inputs_stay_text(runner):
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    runner(command="""printf '[%s]' "$(touch a)" '`touch b`;' * ~ \\$c""")
    assert "[$(touch a)][`touch b`;][*][~][$c]" in runner.log
    assert not list(runner.workspace.iterdir())


def test_it_installs_an_archive(runner, archive, program):
    runner.env["PATH"] = "/usr/bin:/bin"
    assert runner(archive=archive, command=program), runner.log
    assert Path(shutil.which("heddle", path=runner.path)).is_relative_to(runner.env["RUNNER_TEMP"])


@pytest.mark.skipif(bool(shutil.which("heddle", path="/usr/bin")), reason="heddle is installed")
def test_it_builds_once_for_each_source(runner, archive, tmp_path):
    runner.env |= {"PATH": "/usr/bin:/bin", "MADE": archive}
    runner.action = tmp_path / "the action"
    shutil.copytree(ROOT / "scripts", runner.action / "scripts")
    (runner.action / "Makefile").write_text(
        'bundle:\n\tmkdir -p build; cp "$$MADE" build/heddle-bundle.tar.gz; echo >> builds\n'
    )
    for source, builds in ("a", 1), ("a", 1), ("b", 2):
        (runner.action / "CMakeLists.txt").write_text(source)
        assert runner(), runner.log
        assert shutil.which("heddle", path=runner.path)
        assert len((runner.action / "builds").read_text()) == builds


def test_the_example_workflow_builds_and_checks_a_project(runner):
    workflow = yaml.safe_load((ROOT / "examples/ci/workflow.yml").read_text())
    steps = {step.get("name"): step for step in workflow["jobs"]["check"]["steps"]}
    shutil.copytree(ROOT / "examples/project", runner.workspace, dirs_exist_ok=True)
    runner.env["HEDDLE_TOOLKIT"] = "none"
    assert runner(), runner.log
    assert runner.run(steps["Build"] | {"shell": "bash", "env": {}}), runner.log
    assert runner(**steps["Test"]["with"]), runner.log
    assert json.loads(Path(runner.outputs["json"]).read_text())["processes"] == 2


def test_actionlint(tmp_path):
    folders = f"{os.environ['PATH']}:{development_cache()}/actionlint/bin"
    actionlint = shutil.which("actionlint", path=folders) or pytest.skip("there is no actionlint")
    workflows, action = tmp_path / ".github/workflows", tmp_path / "third_party/heddle"
    for folder in workflows, action, tmp_path / ".git":
        folder.mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", action)
    shutil.copy(ROOT / "examples/ci/workflow.yml", workflows)
    # It reads only an action's inputs and outputs, so it gets the steps as a workflow too.
    inputs = {name: each | {"type": "string"} for name, each in ACTION["inputs"].items()}
    outputs = {name: each["value"] for name, each in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-24.04", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    (workflows / "steps.yml").write_text(yaml.safe_dump(workflow))
    result = subprocess.run([actionlint, "-verbose"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Found 0 errors in 2 files" in result.stderr
