"""How the kernel is compiled, and where the result is kept."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

jit = numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


def _cache_folder() -> str:
    """In the user's cache, as the install folder may be read-only.

    It is named after all the kernel's files, because numba notices a change only in the file of
    the function that it caches, not in those of the functions that this one calls.
    """
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    root = Path(numba.config.CACHE_DIR or user_cache_path("lagwise"))
    return str(root / f"kernel-{hashlib.sha256(sources).hexdigest()[:12]}")


def entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """For functions that Python calls: cached on disk, and run without the GIL."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder()
    try:
        return numba.njit(function, cache=True, nogil=True, error_model="numpy")
    finally:
        numba.config.CACHE_DIR = usual
