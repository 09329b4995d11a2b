"""Describes a buffer to the library."""

import ctypes
import enum
from typing import Any, NamedTuple

from .errors import Error


class Type(enum.IntEnum):
    INT8 = 0
    UINT8 = enum.auto()
    INT16 = enum.auto()
    INT32 = enum.auto()
    UINT32 = enum.auto()
    INT64 = enum.auto()
    UINT64 = enum.auto()
    FLOAT16 = enum.auto()
    BFLOAT16 = enum.auto()
    FLOAT32 = enum.auto()
    FLOAT64 = enum.auto()


class Reduction(enum.IntEnum):
    SUM = 0
    AVG = enum.auto()
    PRODUCT = enum.auto()
    MIN = enum.auto()
    MAX = enum.auto()
    BIT_AND = enum.auto()
    BIT_OR = enum.auto()
    BIT_XOR = enum.auto()


class Memory(NamedTuple):
    """Contiguous host memory, which `owner` keeps alive. Without a `type` it can be moved, but not reduced."""

    address: int
    size: int
    elements: int
    type: Type | None
    owner: object


# A `Memory`, or a contiguous object with the buffer protocol, such as a bytearray or a NumPy array.
Data = Any

_KINDS = dict.fromkeys("bhilq", "INT") | dict.fromkeys("BHILQ", "UINT") | dict.fromkeys("efd", "FLOAT")


def _type_of(view: memoryview) -> Type | None:
    return Type.__members__.get(f"{_KINDS.get(view.format.lstrip('@=<'))}{8 * view.itemsize}")


def writable(data: Data) -> Memory:
    if type(data) is Memory:
        return data
    view = memoryview(data)
    if view.readonly or not view.c_contiguous:
        raise Error(f"this {type(data).__name__} cannot take a result: it must be writable and C-contiguous")
    exported = (ctypes.c_char * view.nbytes).from_buffer(view)
    return Memory(ctypes.addressof(exported), view.nbytes, view.nbytes // view.itemsize, _type_of(view), exported)


def readable(data: Data) -> Memory:
    """Copies data that is read-only or not contiguous."""
    if type(data) is Memory:
        return data
    view = memoryview(data)
    if view.c_contiguous and not view.readonly:
        return writable(view)
    return writable(bytearray(view.tobytes()))._replace(elements=view.nbytes // view.itemsize, type=_type_of(view))
