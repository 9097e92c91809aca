"""How this package compiles its inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Sums may be reordered, so that they vectorise; infinities keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz"},
    # Compiled code allocates nothing, so slices need no reference counts.
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def compiled(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk.

    Numba's cache notices edits to the function's own file only, so its helpers live there too.
    """
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the package nor the home folder is writable.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )
