"""The torch.distributed backend "gangway". The names of its methods are PyTorch's."""

import contextlib
import os
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import torch.distributed as dist
from torch import Tensor

from ..errors import Error
from ..group import ANYONE, Group
from ..request import Request, Unfinished
from . import generation
from .tensors import Steps, joined, memory_of, reduction_for, require_alike, room_for
from .work import Work

# mypy: disable-error-code="override"

_SUM = dist.AllreduceOptions()
_ROOT_0 = dist.BroadcastOptions()


class ProcessGroup(dist.ProcessGroup):
    def __init__(self, group: Group, name: str, is_owned: bool) -> None:
        super().__init__(group.rank, group.size)  # type: ignore[call-arg, arg-type]
        self.group = group
        self._name = name
        self._description = "undefined"
        self._is_owned = is_owned
        self._unfinished = Unfinished(Work.is_completed)  # Their results may still have to be copied into place.

    def getBackendName(self) -> str:
        return "gangway"

    def getGroupName(self) -> str:
        return self._name

    def setGroupName(self, name: str) -> None:
        self._name = name

    def getGroupDesc(self) -> str:
        return self._description

    def setGroupDesc(self, description: str) -> None:
        self._description = description

    def set_timeout(self, timeout: timedelta) -> None:
        self.group.set_timeout(timeout.total_seconds())

    def abort(self) -> None:
        self.group.revoke("its process group was aborted")

    def shutdown(self) -> None:
        self._unfinished.clear()
        if self._is_owned:
            self.group.close()

    def barrier(self, opts: Any = None) -> Work:
        """As with Gloo, it also finishes the collectives before it, so a script need not wait for each."""
        earlier = list(self._unfinished)
        return Work([self.group.barrier(False)], [], [], earlier=earlier)

    def broadcast(self, tensors: list[Tensor], opts: Any = _ROOT_0) -> Work:
        (tensor,) = tensors
        steps: Steps = []
        data = memory_of(tensor, None if opts.rootRank == self.group.rank else steps)
        return self._work([self.group.broadcast(data, opts.rootRank, False)], tensors, steps)

    def allreduce(self, tensors: list[Tensor], opts: Any = _SUM) -> Work:
        (tensor,) = tensors
        steps: Steps = []
        how = reduction_for(opts.reduceOp, tensor.dtype)
        return self._work([self.group.allreduce(memory_of(tensor, steps), how, False)], tensors, steps)

    def allreduce_coalesced(self, tensors: list[Tensor], opts: Any = _SUM) -> Work:
        steps: Steps = []
        parts = [(memory_of(each, steps), reduction_for(opts.reduceOp, each.dtype)) for each in tensors]
        return self._work([self.group.allreduce(*part, False) for part in parts], tensors, steps)

    def reduce(self, tensors: list[Tensor], opts: Any) -> Work:
        (tensor,) = tensors
        steps: Steps = []
        how = reduction_for(opts.reduceOp, tensor.dtype)
        return self._work([self.group.reduce(memory_of(tensor, steps), opts.rootRank, how, False)], tensors, steps)

    def allgather(self, outputs: list[list[Tensor]], inputs: list[Tensor], opts: Any = None) -> Work:
        (parts,), (own,) = outputs, inputs
        require_alike(own, parts, self.group.size)
        steps: Steps = []
        return self._work([self.group.allgather(memory_of(own), room_for(parts, steps), False)], parts, steps)

    def allgather_coalesced(self, outputs: list[list[Tensor]], inputs: list[Tensor], opts: Any = None) -> Work:
        for parts in outputs:
            require_alike(inputs[0], parts, len(inputs), same_size=False)
        steps: Steps = []
        everything = [part for parts in outputs for part in parts]
        return self._work([self.group.allgather(joined(inputs), room_for(everything, steps), False)], everything, steps)

    def _allgather_base(self, output: Tensor, own: Tensor, opts: Any = None) -> Work:
        return self.allgather_into_tensor_coalesced([output], [own])

    def allgather_into_tensor_coalesced(self, outputs: list[Tensor], inputs: list[Tensor], opts: Any = None) -> Work:
        steps: Steps = []
        requests = []
        for output, own in zip(outputs, inputs, strict=True):
            require_alike(own, [output], 1, same_size=False)
            requests.append(self.group.allgather(memory_of(own), memory_of(output, steps), False))
        return self._work(requests, outputs, steps)

    def gather(self, outputs: list[list[Tensor]], inputs: list[Tensor], opts: Any) -> Work:
        (own,) = inputs
        steps: Steps = []
        parts, whole = [], None
        if opts.rootRank == self.group.rank:
            (parts,) = outputs
            require_alike(own, parts, self.group.size)
            whole = room_for(parts, steps)
        return self._work([self.group.gather(memory_of(own), whole, opts.rootRank, False)], parts, steps)

    def scatter(self, outputs: list[Tensor], inputs: list[list[Tensor]], opts: Any) -> Work:
        (own,) = outputs
        steps: Steps = []
        whole = None
        if opts.rootRank == self.group.rank:
            (parts,) = inputs
            require_alike(own, parts, self.group.size)
            whole = joined(parts)
        return self._work([self.group.scatter(whole, memory_of(own, steps), opts.rootRank, False)], outputs, steps)

    def reduce_scatter(self, outputs: list[Tensor], inputs: list[list[Tensor]], opts: Any = _SUM) -> Work:
        (own,), (parts,) = outputs, inputs
        require_alike(own, parts, self.group.size, same_size=False)
        require_alike(own, [parts[self.group.rank]], 1)
        steps: Steps = []
        how = reduction_for(opts.reduceOp, own.dtype)
        if all(part.numel() == own.numel() for part in parts):
            return self._work(
                [self.group.reduce_scatter(joined(parts), memory_of(own, steps), how, False)], outputs, steps
            )
        own.data.copy_(parts[self.group.rank].reshape(own.shape))
        data = [memory_of(own, steps) if rank == self.group.rank else memory_of(x) for rank, x in enumerate(parts)]
        return self._work([self.group.reduce(part, rank, how, False) for rank, part in enumerate(data)], outputs, steps)

    def _reduce_scatter_base(self, own: Tensor, whole: Tensor, opts: Any = _SUM) -> Work:
        return self.reduce_scatter_tensor_coalesced([own], [whole], opts)

    def reduce_scatter_tensor_coalesced(self, outputs: list[Tensor], inputs: list[Tensor], opts: Any = _SUM) -> Work:
        steps: Steps = []
        requests = []
        for own, whole in zip(outputs, inputs, strict=True):
            how = reduction_for(opts.reduceOp, own.dtype)
            requests.append(self.group.reduce_scatter(memory_of(whole), memory_of(own, steps), how, False))
        return self._work(requests, outputs, steps)

    def alltoall_base(
        self, output: Tensor, whole: Tensor, output_rows: list[int], input_rows: list[int], opts: Any = None
    ) -> Work:
        require_alike(whole, [output], 1, same_size=False)
        steps: Steps = []
        outgoing, incoming = memory_of(whole), memory_of(output, steps)
        sent, expected = self._sizes_of(whole, input_rows), self._sizes_of(output, output_rows)
        if not output_rows and not input_rows:
            return self._work([self.group.all_to_all(outgoing, incoming, False)], [output], steps)
        return self._work([self.group.all_to_all_uneven(outgoing, sent, incoming, expected, False)], [output], steps)

    def alltoall(self, outputs: list[Tensor], inputs: list[Tensor], opts: Any = None) -> Work:
        for tensors in (outputs, inputs):
            require_alike(inputs[0], tensors, self.group.size, same_size=False)
        steps: Steps = []
        sent, expected = [each.nbytes for each in inputs], [each.nbytes for each in outputs]
        request = self.group.all_to_all_uneven(joined(inputs), sent, room_for(outputs, steps), expected, False)
        return self._work([request], outputs, steps)

    def send(self, tensors: list[Tensor], to: int, tag: int) -> Work:
        (tensor,) = tensors
        return Work([self.group.send(memory_of(tensor), to, tag, False)], tensors, [])

    def recv(self, tensors: list[Tensor], sender: int, tag: int) -> Work:
        (tensor,) = tensors
        steps: Steps = []
        request, received = self.group.receive(memory_of(tensor, steps), sender, tag, False)
        work = Work([request], tensors, steps)
        work.received = received
        return work

    def recv_anysource(self, tensors: list[Tensor], tag: int) -> Work:
        return self.recv(tensors, ANYONE, tag)

    def _work(self, requests: list[Request], outputs: list[Tensor], afterwards: Steps) -> Work:
        return Work(requests, outputs, afterwards, self._unfinished)

    def _sizes_of(self, tensor: Tensor, rows: list[int]) -> list[int]:
        """The bytes of each rank's rows."""
        if not rows and len(tensor) % self.group.size != 0:
            raise Error(f"{len(tensor)} rows cannot be divided evenly among {self.group.size} ranks")
        row_size = tensor.shape[1:].numel() * tensor.element_size()
        return [count * row_size for count in rows or [len(tensor) // self.group.size] * self.group.size]


def create(options: Any) -> ProcessGroup:
    """PyTorch calls this for the default group, and on the members of each later one."""
    timeout: timedelta = options.timeout
    ranks = list(options.global_ranks_in_group)
    if ranks:
        group = _world().subgroup(ranks)
    elif generation.current:
        return ProcessGroup(generation.current.group, options.group_id, is_owned=False)
    else:
        with _launcher_variables(options):
            group = Group.join(timeout.total_seconds())
        if (group.rank, group.size) != (options.group_rank, options.group_size):
            group.close()
            raise Error(
                f"PyTorch has this process as rank {options.group_rank} of {options.group_size}, but its launcher as "
                f"{group.rank} of {group.size}; start it with gangway run or torchrun, or use a tcp:// init_method"
            )
    if not generation.current or timeout != dist.default_pg_timeout:  # A job has a call timeout of its own.
        group.set_timeout(timeout.total_seconds())
    return ProcessGroup(group, options.group_id, is_owned=True)


def _world() -> Group:
    if generation.current:
        return generation.current.group
    if not isinstance(world := dist.group.WORLD, ProcessGroup):
        raise Error('a group with the backend "gangway" needs a default group with that backend')
    return world.group


@contextlib.contextmanager
def _launcher_variables(options: Any) -> Iterator[None]:
    """Makes the members meet through PyTorch's store as they do under torchrun, whoever has started them."""
    store = options.store
    while isinstance(store, dist.PrefixStore):
        store = store.underlying_store
    variables = {}
    if isinstance(store, dist.TCPStore):
        variables = {
            "RANK": str(options.group_rank),
            "WORLD_SIZE": str(options.group_size),
            "MASTER_ADDR": store.host,
            "MASTER_PORT": str(store.port),
            "TORCHELASTIC_USE_AGENT_STORE": "True",
        }
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
