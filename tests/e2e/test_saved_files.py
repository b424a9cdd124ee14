"""Files as people save them give the same result, or a message that names the cause."""

import json
import re
import sys

import pytest
from harness import ROOT

SOURCE = """\
__global__ void fill(int* p) { p[threadIdx.x + 1] = 1; }  // première ligne
int main() {
  int* p;
  cudaMalloc(&p, 32 * sizeof(int));
  fill<<<1, 32>>>(p);
  cudaDeviceSynchronize();
  cudaFree(p);
}
"""
QUOTED = SOURCE.splitlines()[0]
PTX = "// café\n.version 9.0\n.target sm_90\n.address_size 64\n.entry k() {\n  ret; // end\n}\n"
MODEL = "format = 1\nbase = K40\nproduct = Carte n°1\n[attributes]\nmultiprocessor_count = 7\n"
SUPPRESSIONS = "version 1\nOut-Of-Bounds File Übung 1.CU:1\n"

NARROW = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "mark and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no last newline": lambda text: text.rstrip().encode(),
}
WIDE = {"utf-16-le": "UTF-16", "utf-16-be": "UTF-16", "utf-32-le": "UTF-32", "utf-32-be": "UTF-32"}


def saved(file, contents):
    file.write_bytes(contents)
    return file


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("données")


@pytest.fixture(scope="module")
def source(folder):
    """With every oddity at once, so that it is compiled once."""
    return saved(folder / "Übung 1.CU", NARROW["mark and crlf"](SOURCE))


def test_a_source_is_compiled_and_quoted(module_heddle, source, tmp_path):
    report = tmp_path / "report.json"
    result = module_heddle("check", "--json", report, source, text=False)
    assert result.returncode == 66, result.stderr
    text = result.stderr.decode()
    assert "Übung 1.CU:1:" in text
    assert f"1 | {QUOTED}\n" in text
    assert not re.search("[\r\ufeff]|\\\\x", text)
    assert "Übung 1.CU" in json.dumps(json.loads(report.read_bytes()), ensure_ascii=False)


def test_clang_takes_it_too(heddle, source):
    kernels = heddle.output("occupancy", "--nvcc-flag=--compiler=clang", source)
    assert "fill(int*)" in kernels


def test_upper_case_cannot_be_linked_with_an_object(heddle, source):
    result = heddle("run", "--nvcc-flag=other.o", source)
    assert "only if its name ends in .cu, in lower case" in result.stderr


@pytest.mark.parametrize("form", NARROW)
def test_suppressions(module_heddle, source, tmp_path, form):
    file = saved(tmp_path / "Connus é.TXT", NARROW[form](SUPPRESSIONS))
    result = module_heddle("check", "--suppressions", file, source)
    assert result.returncode == 0, result.stderr
    assert "1 suppressed" in result.stderr


@pytest.mark.parametrize("form", NARROW)
def test_ptx(heddle, tmp_path, form):
    file = saved(tmp_path / "Noyau é.PTX", NARROW[form](PTX))
    script = ROOT / "tests/e2e/load_image.py"
    assert heddle.output("run", sys.executable, script, file) == "CUDA_SUCCESS\n"


def test_an_empty_file_is_named(heddle, tmp_path):
    assert "a.ptx is empty" in heddle("occupancy", saved(tmp_path / "a.ptx", b"")).stderr


@pytest.mark.parametrize("form", NARROW)
def test_a_model(heddle, tmp_path, form):
    file = saved(tmp_path / "显卡.GPU", NARROW[form](MODEL))
    assert heddle.output("run", "--device", file, "nvidia-smi", "-L").startswith(
        "GPU 0: Carte n°1 [Heddle virtual] (UUID: GPU-"
    )


def test_a_models_name_in_any_case(heddle):
    assert heddle.output("devices", "H100") == heddle.output("devices", "h100")


def test_a_baseline_and_the_lines_that_a_profile_quotes(module_heddle, source, tmp_path):
    report = tmp_path / "report.json"
    module_heddle.output("profile", "--json", report, source)
    text = report.read_text(encoding="utf-8")
    assert json.loads(text)["kernels"][0]["lines"][0]["source"] == QUOTED
    baseline = saved(tmp_path / "Référence.JSON", NARROW["mark and crlf"](text))
    result = module_heddle("profile", "--baseline", baseline, source)
    assert result.returncode == 0, result.stderr
    assert "no regression" in result.stderr


@pytest.mark.parametrize("encoding", WIDE)
@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("a.cu", SOURCE, "run {}"),
        ("a.c", "#pragma acc kernels\n", "run {}"),
        ("a.ptx", PTX, "occupancy {}"),
        ("a.gpu", MODEL, "run --device {} true"),
        ("a.txt", SUPPRESSIONS, "check --suppressions {} true"),
        ("a.json", "{}", "profile --baseline {} true"),
    ],
    ids=lambda value: value if re.fullmatch(r"a\.\w+", value) else "",
)
def test_wide_text_is_named(heddle, tmp_path, encoding, name, text, command):
    saved(tmp_path / name, f"\ufeff{text}".encode(encoding))
    result = heddle(*command.format(name).split(), cwd=tmp_path)
    assert result.returncode > 0
    assert f"{name} is saved as {WIDE[encoding]}; save it as UTF-8" in result.stderr
