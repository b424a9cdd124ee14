"""Which tests run on a machine with no CUDA toolkit. The others are skipped, and listed."""

from fnmatch import fnmatchcase

REASON = "needs nvcc"

# In these modules the `nvcc` fixture may be `heddle cc` with clang.
WITH_CLANG = {
}

# Tests, as MODULE::NAME, that need NVIDIA's software all the same.
EXCEPTIONS = {
}


def needs_nvcc(item):
    module = item.path.stem.removeprefix("test_")
    name = f"{module}::{item.name.removeprefix('test_')}"
    if any(fnmatchcase(name, pattern.replace("[", "[[]")) for pattern in EXCEPTIONS):
        return True
    return "nvcc" in item.fixturenames and module not in WITH_CLANG
