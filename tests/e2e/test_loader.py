"""Every way of getting at CUDA ends at Heddle's libraries, or at a message that says why not."""

import shutil
import subprocess
import sys

import pytest
from run_support import (
    ACTIVITY,
    ACTIVITY_OUTPUT,
    FAILURE,
    assert_refused,
    cc,
    copy_installation,
    library,
)

# What the loader can see of a runtime: its symbols, a string, and a look into the driver.
MOCK_RUNTIME = """
#include <dlfcn.h>
const char sharedMemoryName[] = "/cudart.shm.%x";
int __cudaRegisterFatBinary() { return -1; }
int cudaFree(void* pointer) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit") ? -1 : 35; }
"""
OLD_ENTRY = "int cudaThreadSynchronize() { return -1; }"
FIRST, LAST = "void libcudart_static_1() {}\n", "void libcudart_static_2() {}\n"


@pytest.fixture
def module(nvcc):
    """A shared object with the static runtime in it, and a constructor that launches kernels."""
    return nvcc(ACTIVITY, "-shared", "-Xcompiler=-fPIC", "-DEARLY", output="libactivity.so")


def python(heddle, code, *arguments):
    return heddle("run", sys.executable, "-uc", f"import ctypes, sys\n{code}", *arguments)


def stripped(file, folder):
    subprocess.run(["strip", file, "-o", folder / file.name], check=True)
    return folder / file.name


@pytest.mark.parametrize("flags", [(), ("-cudart", "shared"), ("-Xcompiler=-no-pie",)], ids=str)
def test_executable(heddle, nvcc, flags):
    result = heddle("run", nvcc(ACTIVITY, *flags))
    assert (result.returncode, result.stdout, result.stderr) == (0, ACTIVITY_OUTPUT, "")


def test_started_by_the_dynamic_linker(heddle, nvcc):
    result = heddle("run", "/lib64/ld-linux-x86-64.so.2", nvcc(ACTIVITY))
    assert (result.stdout, result.stderr) == (ACTIVITY_OUTPUT, "")


def test_linked_library_whose_constructor_launches(heddle, module, tmp_path):
    source = '#include <stdio.h>\nint compute(); int main() { printf("%d\\n", compute()); }'
    assert heddle.output("run", cc(tmp_path / "app", source, module)) == "early 12800\n12800\n"


def test_libraries_loaded_and_unloaded_with_no_writable_code(heddle, module, tmp_path):
    code = """
import _ctypes
for path in sys.argv[1:] * 2:
    module = ctypes.CDLL(path)
    print(module.compute(), file=sys.stderr)
    assert not [line for line in open("/proc/self/maps") if "rwx" in line and path in line]
    _ctypes.dlclose(module._handle)
"""
    result = python(heddle, code, module, shutil.copy(module, tmp_path))
    assert (result.returncode, result.stderr) == (0, "12800\n" * 4)


@pytest.mark.parametrize(
    ("name", "function"), [("libcuda.so.1", "cuInit"), ("libcudart.so.13", "cudaFree")]
)
def test_rpath_has_no_say(heddle, tmp_path, name, function):
    decoy = library(tmp_path / name, f"int {function}() {{ return 99; }}")
    rpath = f"-Wl,--disable-new-dtags,-rpath,{tmp_path}"
    main = f"int {function}(long); int main() {{ return {function}(0); }}"
    program = cc(tmp_path / "app", main, decoy, rpath)
    assert subprocess.run([program], check=False).returncode == 99
    assert heddle("run", program).returncode == 0


def test_every_name_of_a_library_gives_the_same_one(heddle):
    code = "print(len({ctypes.CDLL(name)._handle for name in sys.argv[1:]}))"
    drivers = ["/opt/libcuda.so.580.1", "libcuda.so", "libcuda.so.1", "./libcuda.so.1"]
    runtimes = ["libcudart.so", "libcudart.so.13", "/opt/libcudart.so.13.0.96"]
    assert python(heddle, code, *drivers).stdout == "1\n"
    assert python(heddle, code, *runtimes).stdout == "1\n"


def test_static_runtime_in_a_library_that_exports_nothing(heddle, nvcc):
    source = """#include <cstdio>
    [[gnu::constructor]] static void start() { void* x; printf("%d", cudaMalloc(&x, 8)); }"""
    plugin = nvcc(source, "-shared", "-Xcompiler=-fPIC", output="libquiet.so")
    assert python(heddle, "ctypes.CDLL(sys.argv[1])", plugin).stdout == "0"


def test_shared_runtime_under_a_wheels_name(heddle, tmp_path):
    runtime = library(
        tmp_path / "libcudart-1a2b3c4d.so.13.0.96", MOCK_RUNTIME, "-falign-functions=16"
    )
    assert python(heddle, "print(ctypes.CDLL(sys.argv[1]).cudaFree(None))", runtime).stdout == "0\n"


def test_an_entry_that_our_runtime_lacks(heddle, nvcc, tmp_path):
    libraries = copy_installation(heddle, tmp_path, "libcudart.so.13")
    library(libraries / "libcudart.so.13", "")
    assert_refused(heddle("run", nvcc(ACTIVITY)), FAILURE, "lacks __cudaRegisterFatBinary")

    calls = ["RegisterFatBinary", "RegisterFatBinaryEnd", "RegisterFunction", "UnregisterFatBinary"]
    library(libraries / "libcudart.so.13", "".join(f"void __cuda{name}() {{}}" for name in calls))
    result = heddle("run", nvcc(ACTIVITY))
    assert result.stdout == "sum -801\n"
    assert "lacks cudaMalloc" in result.stderr


def test_stripped_executable_stops_and_keeps_its_output(heddle, nvcc, tmp_path):
    result = heddle("run", stripped(nvcc(ACTIVITY), tmp_path))
    assert (result.returncode, result.stdout) == (FAILURE, "sum ")
    assert f"{tmp_path}/activity" in result.stderr
    assert "-cudart shared" in result.stderr


def test_stripped_executable_with_the_shared_runtime(heddle, nvcc, tmp_path):
    program = stripped(nvcc(ACTIVITY, "-cudart", "shared"), tmp_path)
    assert heddle.output("run", program) == ACTIVITY_OUTPUT


def test_stripped_module_fails_its_calls_even_once_our_driver_is_loaded(heddle, module, tmp_path):
    code = """
assert ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
assert ctypes.CDLL(sys.argv[1]).compute() < 0
"""
    result = python(heddle, code, stripped(module, tmp_path))
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("-cudart shared") == 1


def test_cuda_11(heddle, tmp_path):
    runtime = library(tmp_path / "libcudart.so.11.0", MOCK_RUNTIME + OLD_ENTRY)
    main = "int cudaFree(void*); int main() { return cudaFree(0); }"
    shared = cc(tmp_path / "shared", main, runtime, f"-Wl,-rpath,{tmp_path}")
    assert_refused(heddle("run", shared), FAILURE, "libcudart.so.11.0", "CUDA 11", "with CUDA 12")

    static = cc(tmp_path / "static", FIRST + MOCK_RUNTIME + OLD_ENTRY + LAST + main)
    assert_refused(heddle("run", static), FAILURE, "CUDA 11")


@pytest.mark.parametrize("linking", ["shared", "static"])
def test_cuda_12(heddle, tmp_path, linking):
    """The offsets and sizes are those of CUDA 12's headers."""
    calls = [
        "cudaGetDeviceProperties_v2(void* properties, int device)",
        "cudaPointerGetAttributes(void* attributes, void* pointer)",
        "cudaMallocManaged(void* result, long bytes, int flags)",
        "cudaMemPrefetchAsync(void* pointer, long bytes, int device, void* stream)",
        "cudaRuntimeGetVersion(int* version)",
    ]
    runtime = MOCK_RUNTIME + OLD_ENTRY + "".join(f"int {call} {{ return -1; }}" for call in calls)
    main = """
    int main() {
      int p[259] = {[258] = 7}, attributes[7] = {[6] = 7}, version;
      void* managed;
      int status = cudaGetDeviceProperties_v2(p, 0) | cudaMallocManaged(&managed, 64, 1);
      status |= cudaMemPrefetchAsync(managed, 64, -1, 0) | cudaRuntimeGetVersion(&version);
      status |= cudaPointerGetAttributes(attributes, managed) | cudaThreadSynchronize();
      printf("%d %d %s, clock %d, %d.%d, %d SMs, bus %d, opt-in %d, type %d, untouched %d %d",
             status, version, p, p[87], p[90], p[91], p[97], p[153], p[174], attributes[0],
             p[258], attributes[6]);
    }"""
    aligned = "-falign-functions=16"
    if linking == "shared":
        theirs = library(tmp_path / "libcudart.so.12", runtime, "-Wl,--default-symver")
        declared = "".join(f"int {call};" for call in calls)
        program = cc(tmp_path / "a", declared + main, theirs, f"-Wl,-rpath,{tmp_path},-z,now")
    else:
        program = cc(tmp_path / "a", FIRST + runtime + LAST + main, aligned)
    assert heddle.output("run", program) == (
        "0 12090 NVIDIA H100 80GB HBM3, clock 1980000, 9.0, 132 SMs, bus 5120, opt-in 232448, "
        "type 3, untouched 7 7"
    )


def test_nvidias_libraries_get_one_message_and_only_when_used(heddle, tmp_path):
    files = [
        library(tmp_path / name, MOCK_RUNTIME) for name in ("libcudnn.so.9", "libcublas.so.11")
    ]
    assert python(heddle, "[*map(ctypes.CDLL, sys.argv[1:])]", *files).stderr == ""
    result = python(heddle, "for f in sys.argv[1:]: print(ctypes.CDLL(f).cudaFree(None))", *files)
    assert result.stdout == "35\n35\n"
    assert result.stderr.count("\n") == 1
    assert "libcudnn.so.9 works only on NVIDIA's driver" in result.stderr


def test_no_ptx(heddle, nvcc):
    result = heddle("run", nvcc(ACTIVITY, "-gencode=arch=compute_90,code=sm_90"))
    assert (result.returncode, result.stdout) == (1, "sum -209\n")  # No image for the device.
    assert "no PTX" in result.stderr
    assert "code=compute_" in result.stderr


def test_other_programs_load_nothing_but_the_loader(heddle):
    def libraries(maps):
        return sorted(
            line.split("/")[-1] for line in maps.splitlines() if "r-xp" in line and "/" in line
        )

    plain = subprocess.check_output(["cat", "/proc/self/maps"], text=True)
    under_heddle = heddle.output("run", "cat", "/proc/self/maps")
    assert libraries(under_heddle) == sorted([*libraries(plain), "libheddle_loader.so"])


@pytest.mark.parametrize("tunables", [None, "glibc.malloc.check=0"])
def test_libraries_with_large_thread_local_storage(heddle, tmp_path, tunables):
    source = "__thread char NAME[SIZE] = {1}; int get_NAME() { return NAME[0]; }"
    files = [
        library(
            tmp_path / f"lib{name}.so",
            source.replace("NAME", name).replace("SIZE", size),
            "-ftls-model=initial-exec",
        )
        for name, size in (("a", "3000"), ("b", "900000"))
    ]
    main = """
        #include <stdio.h>
        int get_a(), get_b();
        int main(int count, char** words) { printf("%d %s", get_a() + get_b(), words[1]); }
    """
    program = cc(tmp_path / "app", main, *files, f"-Wl,-rpath,{tmp_path}")
    assert heddle.output("run", program, "word", env={"GLIBC_TUNABLES": tunables}) == "2 word"
