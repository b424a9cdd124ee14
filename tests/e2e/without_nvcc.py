"""Which tests run on a machine with no CUDA toolkit. The others are skipped, and listed."""

import re
from fnmatch import fnmatchcase

REASON = "needs nvcc"

# What clang says of a header that only the toolkit has, and of a launch from a kernel.
BEYOND_CLANG = re.compile(
    r"fatal error: '(cub/|cuda/|thrust/|cublas|cufft|curand|cusolver|cusparse|nv).*' file not found"
    r"|error: reference to __global__ function"
)

# In these modules the `nvcc` fixture may be `heddle cc` with clang.
WITH_CLANG = {
    "api",
    "cache",
    "check_bugs",
    "check_command",
    "check_kernels",
    "check_memory",
    "check_property",
    "check_streams",
    "client_nvml",
    "client_pytest",
    "code_cache",
    "devices",
    "endings",
    "examples",
    "faults",
    "gpu",
    "leaving",
    "occupancy",
    "profile_command",
    "profile_irregular",
    "profile_kernels",
    "profile_page",
    "programs",
    "shuffle",
    "soak",
    "state",
    "summary",
    "tensor_faults",
    "textures",
    "timeline",
}

# Tests, as MODULE::NAME, that need NVIDIA's software all the same.
EXCEPTIONS = {
    # They are about nvcc, or what it makes.
    "calibrate::the_real_benchmarks_*",
    "check_bugs::the_manual_*",
    "client_build_systems::*",
    "compile::compiler_errors",
    "compile::with_the_real_compiler",
    "manual::the_sessions_*",
    # Launches from kernels.
    "api::children_*",
    "endings::*-chain-*",
    # What clang's dialect lacks.
    "programs::*block_size]",
    "programs::*newer_targets]",
    "programs::*variadic_calls]",
    # NVTX's headers.
    "check_memory::*pool*",
    # Heddle's libraries are built only with a toolkit.
    "programs::*library_*",
    # Registers as ptxas counts them.
    "occupancy::a_cubin_serves_*",
    "occupancy::compiles_a_source_*",
    "occupancy::separate_compilation_*",
    "profile_irregular::a_loop_that_works_*",
    # These clients come with NVIDIA's compilers.
    "client_bindings::*",
    "client_cupy::*",
    "client_numba::*",
    "client_pycuda::*",
    "client_triton::*",
}


def needs_nvcc(item):
    module = item.path.stem.removeprefix("test_")
    name = f"{module}::{item.name.removeprefix('test_')}"
    if any(fnmatchcase(name, pattern.replace("[", "[[]")) for pattern in EXCEPTIONS):
        return True
    return "nvcc" in item.fixturenames and module not in WITH_CLANG
