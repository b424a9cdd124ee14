"""nvidia-smi and NVML describe the virtual GPUs."""

import csv
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from client_support import PROGRAMS, python_with
from run_support import assert_refused, library, script

H100 = "NVIDIA H100 80GB HBM3 [Heddle virtual]"


def smi(heddle, *arguments, flags=()):
    return heddle.output("run", *flags, "nvidia-smi", *arguments)


def test_pynvml_agrees_with_cuda(heddle):
    command = [python_with("nvml"), PROGRAMS / "with_nvml.py"]
    result = heddle(
        "run", "--device", "a100", "--count", 3, *command, env={"CUDA_VISIBLE_DEVICES": 2}
    )
    assert result.returncode == 0, result.stderr
    facts = json.loads(result.stdout)
    assert re.fullmatch(r"NVIDIA A100.* \[Heddle virtual\]", facts.pop("name"))
    assert facts == {
        "count": 3,
        "capability": [8, 0],
        "ampere": True,
        "cores": 6912,
        "megahertz": 1410,
        "utilisation": 0,
        "before": [0, []],
        "cuda's first": [2, 2],
        "after": [4 << 20, [[True, 4 << 20]]],
        "other": [0, []],
        "no such index": 2,
        "no such uuid": 6,
        "power": 3,
        "power again": 3,
        "shut down": 1,
    }
    assert result.stderr.count('nvmlDeviceGetPowerUsage returns "not supported"') == 1


def test_the_table(heddle):
    table = smi(heddle, flags=["--count", 2])
    assert re.search(r"CUDA Version: 13\.\d", table)
    assert len(re.findall(r"\| +[01]  NVIDIA H100 80GB HBM3 .*\n.* 0MiB /  81079MiB ", table)) == 2
    assert {len(line) for line in table.splitlines() if line.startswith(("|", "+"))} == {91}
    assert "These GPUs are virtual" in table


def test_the_list_has_uuids_that_select_a_gpu(heddle):
    lines = smi(heddle, "-L", flags=["--device", "summit"]).splitlines()
    found = [
        re.fullmatch(r"GPU (\d): .*V100.*virtual\] \(UUID: (GPU-[-\w]{36})\)", x) for x in lines
    ]
    assert [int(each[1]) for each in found] == list(range(6))
    query = ["-i", f"{found[4][2]},1,0000:03:00.0", "--query-gpu=index,count", "--format=csv"]
    assert smi(heddle, *query, flags=["--device", "summit"]) == "index, count\n4, 6\n1, 6\n2, 6\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            "csv",
            "name, compute_cap, memory.total [MiB], clocks.current.sm [MHz], power.draw [W]\n"
            f"{H100}, 9.0, 81079 MiB, 1980 MHz, [N/A]\n",
        ),
        ("csv,noheader,nounits", f"{H100}, 9.0, 81079, 1980, [N/A]\n"),
    ],
    ids=["whole", "bare"],
)
def test_chosen_fields(heddle, options, expected):
    fields = "gpu_name,compute_cap,memory.total,clocks.sm,power.draw"
    assert smi(heddle, f"--query-gpu={fields}", f"--format={options}") == expected
    assert smi(heddle, "--format", options, "--query-gpu", fields) == expected


def test_every_listed_field_answers(heddle):
    names = re.findall(r'"(\S+)"', smi(heddle, "--help-query-gpu"))
    row = smi(heddle, f"--query-gpu={','.join(names)}", "--format=csv,noheader,nounits")
    values = dict(zip(names, row.strip().split(", "), strict=True))
    parts = [int(values[f"memory.{part}"]) for part in ("reserved", "used", "free")]
    assert sum(parts) == int(values["memory.total"])
    apps = smi(heddle, "--query-compute-apps=pid,used_memory", "--format=csv")
    assert apps == "pid, used_gpu_memory [MiB]\n"


def test_details(heddle):
    assert re.search(r"\n    Product Architecture +: Hopper\n", smi(heddle, "-q"))
    memory = smi(heddle, "-q", "-d", "MEMORY")
    assert re.search(r"FB Memory Usage\n +Total +: 81079 MiB\n", memory)
    assert "Clocks" not in memory


def test_xml_keeps_a_products_name_as_text(heddle, tmp_path):
    model = tmp_path / "mine.gpu"
    model.write_text("format = 1\nbase = t4\nproduct = <b>&mine\nsource = made up\n")
    log = ElementTree.fromstring(smi(heddle, "-q", "-x", flags=["--device", model, "--count", 2]))
    assert log.findtext("attached_gpus") == "2"
    assert [gpu.get("id") for gpu in log.iter("gpu")] == ["00000000:01:00.0", "00000000:02:00.0"]
    assert log.findtext("gpu/product_name") == "<b>&mine [Heddle virtual]"
    assert log.findtext("gpu/fb_memory_usage/total") == "16384 MiB"
    # What conda's kin ask, to learn the version of CUDA.
    units = ElementTree.fromstring(smi(heddle, "--query", "-u", "-x"))
    assert re.fullmatch(r"13\.\d", units.findtext("cuda_version"))


def test_csv_keeps_a_products_name_in_one_cell(heddle, tmp_path):
    model = tmp_path / "mine.gpu"
    model.write_text('format = 1\nbase = t4\nproduct = T4, "slow"\nsource = made up\n')
    query = "--query-gpu=index,name,compute_cap", "--format=csv,noheader"
    lines = smi(heddle, *query, flags=["--device", model]).splitlines()
    [cells] = csv.reader(lines, skipinitialspace=True)
    assert cells == ["0", 'T4, "slow" [Heddle virtual]', "7.5"]


def test_a_loop_has_one_heading(heddle, tmp_path):
    command = [heddle.path, "run", "nvidia-smi", "--query-gpu=index", "--format=csv", "-lms", "1"]
    with subprocess.Popen(command, env=heddle.env, stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline() for _ in range(4)]
        process.kill()
    assert lines == ["index\n", "0\n", "0\n", "0\n"]
    assert smi(heddle, "-L", "-f", tmp_path / "list") == ""
    assert H100 in (tmp_path / "list").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "phrase"),
    [
        ("--query-gpu=memory.totl --format=csv", 2, "did you mean `memory.total`"),
        ("--query-gpu=name, --format=csv", 2, 'Field "" is not a valid field to query'),
        ("--query-gpu=name", 2, "needs --format=csv"),
        ("--query-gpu=name --format=json", 2, "not 'json'"),
        ("-pm 1", 2, "has no '-pm'"),
        ("topo -m", 2, "has no 'topo'"),
        ("-q -d VOLTAGE", 2, "no section 'VOLTAGE'"),
        ("-x", 2, "go with -q"),
        ("-L -q", 2, "exclude each other"),
        ("-l 0", 2, "a number above zero"),
        ("-i", 2, "needs a value"),
        ("-i 1", 6, "No devices were found"),
    ],
)
def test_what_it_cannot_answer_fails_by_name(heddle, arguments, status, phrase):
    assert_refused(heddle("run", "nvidia-smi", *arguments.split()), status, phrase)


def test_a_real_gpu_keeps_its_own(heddle, stand_in, tmp_path):
    script(tmp_path / "nvidia-smi", "#!/bin/sh\necho real\n")
    nvml = library(tmp_path / "libnvidia-ml.so.1", "int isReal(void) { return 7; }")
    path = {"PATH": f"{tmp_path}:{heddle.env['PATH']}"}
    assert H100 in heddle.output("run", "sh", "-c", "nvidia-smi -L", env=path)
    nested = ["run", heddle.path, "run", "--gpu", "nvidia-smi"]
    assert heddle.output(*nested, env=stand_in.env | path) == "real\n"
    load = f"import ctypes; print(ctypes.CDLL('{nvml}').isReal())"
    assert stand_in.tools.output("run", "python3", "-c", load) == "7\n"
