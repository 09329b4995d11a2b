"""From tensors to the library's buffers."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.distributed import ReduceOp

from ..errors import Code, Error
from ..memory import Memory, Reduction, Type

# What remains to be done once a call has succeeded.
Steps = list[Callable[[], object]]

_TYPES = {getattr(torch, name.lower()): each for name, each in Type.__members__.items()} | {torch.bool: Type.UINT8}
_REDUCTIONS = {
    ReduceOp.SUM: Reduction.SUM,
    ReduceOp.AVG: Reduction.AVG,
    ReduceOp.PRODUCT: Reduction.PRODUCT,
    ReduceOp.MIN: Reduction.MIN,
    ReduceOp.MAX: Reduction.MAX,
    ReduceOp.BAND: Reduction.BIT_AND,
    ReduceOp.BOR: Reduction.BIT_OR,
    ReduceOp.BXOR: Reduction.BIT_XOR,
}


def reduction_for(op: ReduceOp, dtype: torch.dtype) -> Reduction:
    how = _REDUCTIONS.get(op.op)  # type: ignore[attr-defined]
    if how is None:
        raise Error(f"the gangway backend has no reduction {op.op}", Code.UNSUPPORTED)  # type: ignore[attr-defined]
    if dtype.is_complex and how not in (Reduction.SUM, Reduction.AVG):  # The library sees pairs of real numbers.
        raise Error(f"{dtype} can be reduced only by SUM and AVG, not by {how.name}", Code.UNSUPPORTED)
    return Reduction.MAX if dtype is torch.bool and how is Reduction.SUM else how


def memory_of(tensor: Tensor, afterwards: Steps | None = None) -> Memory:
    """The tensor's own memory, or else a contiguous copy, which a step added to `afterwards` copies back."""
    if not tensor.is_cpu or tensor.layout is not torch.strided:
        kind = f"{tensor.layout} on {tensor.device}"
        raise Error(f"the gangway backend takes dense CPU tensors, not {kind}; use gloo or nccl", Code.UNSUPPORTED)
    dense = tensor
    if not tensor.is_contiguous() or tensor.is_conj() or tensor.is_neg():
        dense = tensor.detach().clone(memory_format=torch.contiguous_format)
        if afterwards is not None:
            afterwards.append(lambda: tensor.data.copy_(dense))
    if dense.dtype.is_complex:
        dense = torch.view_as_real(dense)
    # The storage, and not the tensor: that may be given other memory while the call is in progress.
    return Memory(dense.data_ptr(), dense.nbytes, dense.numel(), _TYPES.get(dense.dtype), dense.untyped_storage())


def require_alike(like: Tensor, others: Sequence[Tensor], count: int, same_size: bool = True) -> None:
    if len(others) != count:
        raise Error(f"this call needs a list of {count} tensors, not {len(others)}")
    for other in others:
        if other.dtype != like.dtype:
            raise Error(f"the tensors of one call must have one type, but there are {like.dtype} and {other.dtype}")
        if same_size and other.numel() != like.numel():
            raise Error(f"the tensors of this call must have one size, but have {like.numel()} and {other.numel()}")


def joined(tensors: Sequence[Tensor]) -> Memory:
    return memory_of(torch.cat([each.detach().reshape(-1) for each in tensors]))


def room_for(tensors: Sequence[Tensor], afterwards: Steps) -> Memory:
    """Room for all of them, end to end, from which a step added to `afterwards` fills them."""
    sizes = [each.numel() for each in tensors]
    whole = tensors[0].new_empty(sum(sizes))

    def distribute() -> None:
        for tensor, part in zip(tensors, whole.split(sizes), strict=True):
            tensor.data.copy_(part.view(tensor.shape))

    afterwards.append(distribute)
    return memory_of(whole)
