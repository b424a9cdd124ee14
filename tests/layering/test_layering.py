"""A folder of src/ includes only the folders below it."""

import pytest
from workspace import ROOT, includes

# Lowest first. The folders of one row do not see each other.
LAYERS = [
    {"base"},
    {"ptx", "models"},
    {"clients", "ir"},
    {"isa"},
    {"machine"},
    {"jit"},
    {"report"},
    {"check", "profile"},
    {"replay"},
    {"driver", "gpu"},
    {"runtime", "management", "mpi"},
    {"loader"},
    {"libraries"},
    {"toolchain"},
    {"calibrate"},
    {"cli"},
]
RANK = {folder: rank for rank, row in enumerate(LAYERS) for folder in row}


def objection(folder, name):
    """Why a file in `folder` may not include `name`, if it may not."""
    target = name[1:-1].split("/")[0]
    if ".." in name:
        return "name the header from src/"
    if target in {"llvm", "llvm-c"} and folder != "jit":
        return "only jit sees LLVM"
    if target == folder or target not in RANK:
        return None
    if RANK[target] >= RANK[folder]:
        return f"{target} is not below {folder}"
    if folder in {"runtime", "libraries", "mpi"} and target != "base":
        return f"{folder} is written on CUDA's APIs alone"
    return None


def test_every_folder_has_a_place():
    folders = {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}
    assert "base" in folders
    assert folders <= RANK.keys()


def test_includes_point_down():
    files = [path for path in (ROOT / "src").glob("*/**/*") if path.is_file()]
    assert files
    faults = [
        f"{file.relative_to(ROOT)} includes {name}: {reason}"
        for file in files
        for name in includes(file)
        if (reason := objection(file.relative_to(ROOT / "src").parts[0], name))
    ]
    assert faults == []


@pytest.mark.parametrize(
    ("folder", "name", "allowed"),
    [
        ("isa", '"ir/builder.h"', True),
        ("ir", '"isa/lower.h"', False),
        ("ir", "<isa/lower.h>", False),
        ("ir", '"../isa/lower.h"', False),
        ("gpu", '"driver/context.h"', False),
        ("driver", '"gpu/probe.h"', False),
        ("models", '"ptx/image.h"', False),
        ("jit", "<llvm/IR/Module.h>", True),
        ("driver", "<llvm/IR/Module.h>", False),
        ("runtime", '"base/log.h"', True),
        ("runtime", "<cuda.h>", True),
        ("runtime", '"machine/memory.h"', False),
        ("libraries", '"driver/context.h"', False),
    ],
)
def test_the_rule_itself(folder, name, allowed):
    assert (objection(folder, name) is None) == allowed
