"""Values as bytes: a header, a JSON outline, and then each tensor's memory.

Unlike a pickle, that is the same on all members for equal values, and loading it runs no code.

Checkpoints hold these bytes. So a change to them, or to what State or Sampler saves, needs a new `_VERSION` and a new
sample in tests/stored, and `decode` must go on reading the earlier versions.
"""

import collections
import ctypes
import json
import struct
import sys
from typing import Any

import torch
from torch import Tensor

from ..errors import Code, Error
from ..memory import Memory, readable, writable
from .tensors import memory_of

_HEADER = struct.Struct("<4sIQ")  # The magic, the version, and the length of the outline.
_MAGIC = b"GWPT"
_VERSION = 1

_SCALARS = {type(None), bool, int, float, str}
_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "Size": torch.Size, "set": set, "frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {"dict": dict, "OrderedDict": collections.OrderedDict, "Counter": collections.Counter}
_NAMES = {kind: name for name, kind in (_SEQUENCES | _MAPPINGS).items()}


def encode(values: dict[str, Any]) -> list[Memory]:
    """The parts refer to the tensors' own memory where they can."""
    parts: list[Memory] = []
    outline = json.dumps({name: _outline(value, name, parts) for name, value in sorted(values.items())}).encode()
    return [writable(bytearray(_HEADER.pack(_MAGIC, _VERSION, len(outline)) + outline)), *parts]


def decode(saved: memoryview) -> dict[str, Any]:
    reader = _Reader(saved)
    magic, version, length = _HEADER.unpack(reader.take(_HEADER.size))
    if magic != _MAGIC:
        raise _not_a_state()
    if version > _VERSION:
        raise Error(
            f"the saved State has format {version}, but this release reads only up to format {_VERSION}; "
            "install the release of gangway that wrote it, or a later one",
            Code.UNSUPPORTED,
        )
    outline = json.loads(bytes(reader.take(length)))
    return {name: reader.value(each) for name, each in outline.items()}


def _not_a_state() -> Error:
    return Error("the saved state is not that of a State; use another checkpoint folder", Code.BAD_INPUT)


def _outline(value: Any, path: str, parts: list[Memory]) -> Any:
    kind = type(value)
    if kind in _SCALARS:
        return value
    if isinstance(value, Tensor):
        if kind not in (Tensor, torch.nn.Parameter) or value.layout is not torch.strided or value.is_quantized:
            raise _refusal(value, path)
        parts.append(memory_of(value if value.is_cpu else value.detach().cpu()))
        return ["tensor", str(value.dtype).removeprefix("torch."), value.shape, value.device.type]
    name = _NAMES.get(kind)
    if name in _MAPPINGS:
        items = [[_outline(key, path, parts), _outline(each, f"{path}[{key!r}]", parts)] for key, each in value.items()]
        # A module's state_dict has the versions of its layers there.
        return [name, items, _outline(getattr(value, "_metadata", None), path, parts)]
    if name in _SEQUENCES:
        ordered = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return [name, [each if type(each) in _SCALARS else _outline(each, f"{path}[...]", parts) for each in ordered]]
    if kind is bytes:
        parts.append(readable(value))
        return ["bytes", len(value)]
    numpy = sys.modules.get("numpy")
    if numpy and (kind is numpy.ndarray or isinstance(value, numpy.generic)) and value.dtype.kind in "biufc":
        parts.append(readable(value.tobytes()))
        return ["ndarray" if kind is numpy.ndarray else "number", value.dtype.str, value.shape, value.nbytes]
    raise _refusal(value, path)


def _refusal(value: Any, path: str) -> Error:
    if type(value).__name__ == "DTensor":
        return Error(
            f"State cannot hold {path}: it is sharded, as by FSDP2's fully_shard, and a lost rank would take its shard "
            'along. Use DistributedDataParallel, or train without @elastic on the backend "gangway"',
            Code.UNSUPPORTED,
        )
    return Error(
        f"State cannot hold {path}, a {type(value).__qualname__}: it holds dense tensors, NumPy arrays, numbers, text, "
        "bytes, standard containers of those, and objects with state_dict and load_state_dict",
        Code.UNSUPPORTED,
    )


class _Reader:
    def __init__(self, saved: memoryview) -> None:
        self._rest = saved

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self._rest):
            raise _not_a_state()
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken

    def value(self, outline: Any) -> Any:
        if not isinstance(outline, list):
            return outline
        name, *fields = outline
        if name in _SEQUENCES:
            return _SEQUENCES[name]([self.value(each) for each in fields[0]])
        if name in _MAPPINGS:
            mapping = _MAPPINGS[name]({self.value(key): self.value(each) for key, each in fields[0]})
            if fields[1] is not None:
                mapping._metadata = self.value(fields[1])
            return mapping
        if name == "bytes":
            return bytes(self.take(fields[0]))
        if name == "tensor":
            tensor = torch.empty(fields[1], dtype=getattr(torch, fields[0]), device="cpu")
            source = writable(self.take(tensor.nbytes))
            ctypes.memmove(tensor.data_ptr(), source.address, source.size)
            return tensor.to(fields[2])
        import numpy

        array = numpy.frombuffer(self.take(fields[2]), fields[0]).reshape(fields[1]).copy()
        return array if name == "ndarray" else array[()]
