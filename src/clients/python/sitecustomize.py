"""Installs Heddle's hooks, and then gives way to the `sitecustomize` that this file hides.

Every Python under `heddle` runs this, however old, so it has no newer syntax.
"""

import sys

unwanted = [__file__.rpartition("/")[0]]
if sys.hexversion >= 0x030A0000:
    import heddle_hooks

    heddle_hooks.install()
else:
    # Its pytest would find the plug-in in the `heddle` package, and fail to import that.
    unwanted.append(unwanted[0].rpartition("/")[0] + "/python")

sys.path[:] = [entry for entry in sys.path if entry not in unwanted]
own = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if getattr(error, "name", __name__) != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, own)
