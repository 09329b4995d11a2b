"""The declarations of gangway.h. ctypes releases the GIL during each call."""

import ctypes
import functools
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

DISMISSED, FINISHED, ROSTER_CHANGE, PENDING, OK = range(-4, 1)

# Python runs signal handlers only between calls, so no call waits for longer than this many seconds.
LONGEST_WAIT = 0.05


class Bytes(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class StateOptions(ctypes.Structure):
    _fields_ = [("folder", c_char_p), ("interval_seconds", c_double), ("identity", c_char_p), ("take_rank_0", c_bool)]


SamplerPosition = c_int64 * 6

_p, _n = c_void_p, c_size_t
_SIGNATURES: dict[str, list[Any]] = {  # The result, and then the arguments.
    "error_message": [c_char_p],
    "error_rank": [c_int],
    "group_join": [c_int, c_double, _p],
    "subgroup": [c_int, _p, _p, _n, _p],
    "group_free": [c_int, _p],
    "rank": [c_int, _p],
    "size": [c_int, _p],
    "generation": [c_uint64, _p],
    "set_timeout": [c_int, _p, c_double],
    "revoke": [c_int, _p, c_char_p],
    "wait_for_failure": [c_int, _p, c_double],
    "barrier": [c_int, _p, _p],
    "broadcast": [c_int, _p, _p, _n, c_int, _p],
    "allreduce": [c_int, _p, _p, _n, c_int, c_int, _p],
    "reduce": [c_int, _p, _p, _n, c_int, c_int, c_int, _p],
    "reduce_scatter": [c_int, _p, _p, _p, _n, c_int, c_int, _p],
    "allgather": [c_int, _p, _p, _p, _n, _p],
    "gather": [c_int, _p, _p, _p, _n, c_int, _p],
    "scatter": [c_int, _p, _p, _p, _n, c_int, _p],
    "all_to_all": [c_int, _p, _p, _p, _n, _p],
    "all_to_all_uneven": [c_int, _p, _p, _p, _p, _p, _p],
    "send": [c_int, _p, c_int, _p, _n, c_int, _p],
    "receive": [c_int, _p, c_int, _p, _n, c_int, _p, _p],
    "probe": [c_int, _p, c_int, c_int, _p, _p],
    "wait": [c_int, _p, c_double],
    "request_free": [None, _p],
    "join": [c_int, _p, _n, _p, _p],
    "next_generation": [c_int, _p, c_double, _p],
    "end_generation": [c_int, _p, c_int, c_char_p],
    "restore": [c_int, _p, _p],
    "commit": [c_int, _p, _p, _n, c_bool, _p],
    "preempt": [c_int, _p],
    "leave": [None, _p],
    "sampler_init": [c_int, _p, c_int64, c_uint64, c_bool],
    "sampler_take": [c_int, _p, _p, c_int64, _p, _p],
    "sampler_epoch": [c_int64, _p],
    "sampler_taken": [c_int64, _p],
}


@functools.cache
def _load() -> ctypes.CDLL:
    return ctypes.CDLL(str(Path(__file__).with_name("libgangway.so")))


class _Library:
    """`c.rank` is `gangway_rank`. The library is loaded at the first use, since every `import torch` imports this."""

    def __getattr__(self, name: str) -> Any:
        function = getattr(_load(), f"gangway_{name}")
        function.restype, *function.argtypes = _SIGNATURES[name]
        setattr(self, name, function)
        return function


c = _Library()
