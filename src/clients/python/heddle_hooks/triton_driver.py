"""Gives Triton the `heddle` package's driver, when it first looks for one."""

import os
from typing import Any


def adjust(selection: Any) -> None:
    create_driver = selection._create_driver

    def create_ours() -> Any:
        if os.environ.get("TRITON_DEFAULT_BACKEND", "nvidia") != "nvidia":
            return create_driver()
        from heddle.triton import Driver

        return Driver()

    selection._create_driver = create_ours
