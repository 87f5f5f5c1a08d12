"""How the kernel is compiled, and where the result is kept.

Compiling takes about 20 seconds, so set-up does it (see `__main__.py`) and leaves the result in
`compiled/`. numba takes it only if its own version and the processor are the same.
"""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import UserWideCacheLocator
from platformdirs import user_cache_path

jit = numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)

_HERE = Path(__file__).parent
# Of all the kernel's files, as numba itself notices a change only in the entry point's own.
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_HERE.glob("*.py"))))


class KernelLocator(UserWideCacheLocator):
    """A cache that holds wherever the package is installed, which may be read-only."""

    def get_source_stamp(self) -> str:
        return _SOURCES.hexdigest()

    def get_cache_path(self) -> str:
        name = f"kernel-{self.get_source_stamp()[:12]}"
        folder = Path(numba.config.CACHE_DIR or user_cache_path("lagwise")) / name
        if not folder.exists():
            with suppress(OSError):  # nothing was compiled during set-up
                shutil.copytree(_HERE / "compiled" / name, folder, copy_function=shutil.copyfile)
        return str(folder)


def entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """For functions that Python calls: cached on disk, and run without the GIL."""
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.KernelLocator,InTreeCacheLocator"
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    try:
        with suppress(RuntimeError):  # No folder is writable, so each run compiles it anew.
            compiled.enable_caching()
        return compiled
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual
