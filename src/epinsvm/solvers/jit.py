"""How this package compiles its inner loops."""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Sums may be reordered, so that they vectorise; infinities keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz"},
    # Compiled code allocates nothing, so slices need no reference counts.
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def compiled[Function: Callable[..., Any]](function: Function, inline: bool = False) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    # Numba's cache notices edits to the function's own file only. Its name covers the others.
    function.__qualname__ += f"_{_imported_code(function.__module__):x}"
    try:
        return cast(Function, numba.njit(cache=True, forceinline=inline, **_OPTIONS)(function))
    except RuntimeError:  # Neither the package nor the home folder is writable.
        return cast(Function, numba.njit(forceinline=inline, **_OPTIONS)(function))


def shared[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python and compiled code both call.

    It has to be inlined. Each caller gets a copy, which may sum in another order, and a call
    would go to whichever copy the process happened to load first.
    """
    return compiled(function, inline=True)


@cache
def _imported_code(module: str) -> int:
    """A checksum of the files in this package that a module takes names from, directly or not."""
    origins = {getattr(value, "__module__", None) for value in vars(sys.modules[module]).values()}
    checksum = 0
    for name in sorted(str(each) for each in origins - {module}):
        if name.startswith(__package__):
            source = Path(str(sys.modules[name].__file__)).read_bytes()
            checksum = zlib.crc32(source, checksum ^ _imported_code(name))
    return checksum


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )
