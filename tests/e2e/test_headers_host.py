"""Heddle's host-side headers: that they state what the toolkit's do, and compile everywhere."""

import re
import subprocess

import pytest
from declarations import c_type_names, facts
from harness import ROOT

INCLUDE = ROOT / "include"
HEADERS = ["cuda_runtime.h", "cuda_profiler_api.h", "cuda.h", "cudaProfiler.h", "cudaTypedefs.h"]
PER_THREAD = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"

# A CUDA source has more overloads. The guards keep the toolkit's device headers out.
DEVICE_GUARDS = [
    "COMMON_FUNCTIONS",
    "CUDA_DEVICE_RUNTIME_API",
    "DEVICE_FUNCTIONS",
    "DEVICE_LAUNCH_PARAMETERS",
]
MODES = {
    "c++": [],
    "cuda-per-thread": ["-D__CUDACC__", PER_THREAD, *(f"-D__{g}_H__" for g in DEVICE_GUARDS)],
}

# All that the toolkit declares and we do not, but for the types of calls' older forms.
LEFT_OUT = [
    # For NVIDIA's OpenCL.
    r"constant NVCL_\w+",
    r"typedef cl_(event|context)_flags",
    # Undocumented.
    r"macro (CUDARTAPI_CDECL|CUDART_DEVICE|RESOURCE_ABI_\w+)( = .*)?",
    # A macro that stands for its own name.
    r"macro (\w+) = \1",
]
# Beside their per-thread twins, for the code that nvcc generates.
LEFT_OUT_PER_THREAD = [r"function cudaLaunchKernel(ExC)? .*"]

# The toolkit's go from the plain name to the twin in one step, and ours by way of the version.
ADDED = r"macro (\w+_v\d) = \1_pt(ds|sz)"


@pytest.fixture(scope="module")
def toolkit_include(nvcc):
    return nvcc.path.parents[1] / "include"


@pytest.fixture(scope="module")
def headers(toolkit_include):
    """NVIDIA's wheels come without the profiler's."""
    return [header for header in HEADERS if (toolkit_include / header).exists()]


@pytest.fixture(scope="module", params=MODES)
def both(request, toolkit_include, headers, tmp_path_factory):
    """Our facts and the toolkit's."""
    probe = tmp_path_factory.mktemp("probe") / "probe"
    ours, theirs = (
        facts(folder, headers, MODES[request.param], probe) for folder in (INCLUDE, toolkit_include)
    )
    if theirs["macro CUDA_VERSION"] != ours["macro CUDA_VERSION"]:
        pytest.skip("the toolkit is not CUDA 13.0, which the headers declare")
    return ours, theirs


def is_older_form(name, ours):
    """Whether this is the type of a call for which we have that of a later CUDA version."""
    match = re.fullmatch(r"(typedef PFN_\w+?_v)(\d+)\w*", name)
    later = (re.match(rf"{match[1]}(\d+)", other) for other in ours) if match else ()
    return any(other and int(other[1]) > int(match[2]) for other in later)


def lacking(theirs, ours, left_out):
    missing = (name for name in theirs if name not in ours and not is_older_form(name, ours))
    return sorted(name for name in missing if not any(re.fullmatch(p, name) for p in left_out))


def test_every_kind_of_fact_is_found(both):
    ours, _ = both
    assert ours["constant cudaErrorIllegalAddress"].endswith(" 700 0")
    assert ours["macro cudaHostAllocMapped"].endswith(" 2 0")
    assert ours["record float4"].endswith(" 16 16")
    assert ours["member CUDA_RESOURCE_DESC_st.res.pitch2D.height"].endswith(" 32 8")
    assert ours["member cudaGraphNodeParams.memset"].endswith(" 16 40")
    assert ours["format cudaCreateChannelDesc<float2>"] == " 3232000002 0"
    assert "macro cuMemAlloc = cuMemAlloc_v2" in ours
    assert sum(name.startswith("function cudaMalloc ") for name in ours) == 2
    assert sum(name.startswith("default cudaMallocManaged#2 ") for name in ours) == 2


def test_all_that_we_declare_is_as_in_the_toolkit(both):
    ours, theirs = both
    pairs = {name: (value, theirs.get(name)) for name, value in ours.items()}
    assert {n: p for n, p in pairs.items() if p[0] != p[1] and not re.fullmatch(ADDED, n)} == {}


def test_we_lack_nothing_that_the_toolkit_declares(both):
    ours, theirs = both
    is_per_thread = "macro CUDA_API_PER_THREAD_DEFAULT_STREAM" in ours
    assert lacking(theirs, ours, LEFT_OUT + LEFT_OUT_PER_THREAD * is_per_thread) == []


def test_c_has_the_same_typedefs(toolkit_include, headers):
    ours, theirs = (
        {f"typedef {name}" for name in c_type_names(folder, headers)}
        for folder in (INCLUDE, toolkit_include)
    )
    assert ours - theirs == set()
    assert lacking(theirs, ours, LEFT_OUT) == []


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("dialect", ["c99", "c17", "c++11", "c++20"])
def test_headers_compile_without_a_warning(compiler, dialect):
    language = "c++" if "++" in dialect else "c"
    source = "".join(f"#include <{header}>\n" for header in HEADERS)
    flags = ["-x", language, f"-std={dialect}", "-Wall", "-Wextra", "-pedantic", "-fsyntax-only"]
    for stream in [], [PER_THREAD]:
        command = [compiler, *flags, *stream, f"-I{INCLUDE}", "-"]
        result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
        assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "flags", [[], ["-rdc=true", "--default-stream", "per-thread"]], ids=" ".join
)
def test_overloads_and_launches(heddle, clang, flags):
    program = clang(ROOT / "tests/e2e/headers/host/overloads.cu", "-arch=sm_90", "-lcuda", *flags)
    assert heddle.output("run", program) == "done\n"
