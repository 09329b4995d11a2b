"""What survives the loss of a rank."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from ..errors import Code, Error
from ..group import Group
from ..worker import Checkpoints, Worker
from . import codec, generation
from .tensors import memory_of

_WITH_STATE_DICT = "_with_state_dict"  # Saved beside the values: the names of those that are a state_dict.
_OWN_FIELDS = {"_checkpoints", "_take_rank_0", "_objects", "_originals", "_modes"}


class State:
    """Its attributes are the same on all ranks. They roll back to the last commit, and a rank that joins gets a copy.

    An object with `state_dict` and `load_state_dict` is restored in place, and so is a tensor, array or container that
    was there when the @elastic function was called. Other values are replaced. If the ranks' values differ at a commit,
    the job fails, unless `take_rank_0` is set. A module's buffers, such as BatchNorm's, always become rank 0's.
    """

    def __init__(
        self,
        model: nn.Module | None = None,
        optimizer: torch.optim.Optimizer | None = None,
        *,
        checkpoints: Checkpoints | str | os.PathLike[str] | None = None,
        take_rank_0: bool = False,
        **values: Any,
    ) -> None:
        self._checkpoints = Checkpoints(checkpoints) if isinstance(checkpoints, str | os.PathLike) else checkpoints
        self._take_rank_0 = take_rank_0
        # These describe the State as it was when the @elastic function was called, which is how a new rank has it.
        self._objects: set[str] = set()
        self._originals: dict[str, Any] = {}
        self._modes: list[tuple[object, str, bool]] = []
        for name, value in {"model": model, "optimizer": optimizer, **values}.items():
            if name in _OWN_FIELDS or hasattr(type(self), name):
                raise Error(f"a value of a State cannot be named {name!r}")
            setattr(self, name, value)
        codec.encode(self._contents())  # Refuses what it cannot hold, before the job starts.

    # This tells type checkers that any attribute may exist.
    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this State has no value {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") and name not in _OWN_FIELDS:
            raise Error(
                f"a value of a State cannot be named {name!r}, since it would not be saved; drop the underscore"
            )
        super().__setattr__(name, value)

    def commit(self) -> None:
        """A collective. Saves a copy in memory. Ranks join and leave here, by an exception that @elastic catches."""
        self._commit("State.commit()", durable=False)

    def checkpoint(self) -> None:
        """Commits, and returns once that commit is durable in the checkpoint folder."""
        if self._checkpoints is None:
            raise Error("State.checkpoint() needs a folder; give it as State(checkpoints=...)")
        self._commit("State.checkpoint()", durable=True)

    def restore(self) -> None:
        """Rolls back to the last commit, and drops the gradients. It involves no other rank."""
        saved = codec.decode(self._generation("State.restore()").worker.restore())
        with_state_dict = saved.pop(_WITH_STATE_DICT)
        live = self._values()
        for name in live.keys() - saved.keys():
            if _has_state_dict(live[name]):
                raise Error(f"the saved state has no {name!r}; it is another script's, or {name} was added too late")
            delattr(self, name)
        for name, value in saved.items():
            self._load(name, live.get(name), name in with_state_dict, value)

    def _load(self, name: str, target: Any, is_state_dict: bool, value: Any) -> None:
        if is_state_dict:
            if not _has_state_dict(target):
                raise Error(f"the saved state has an object {name!r}, but this State has none to load it into")
            try:
                target.load_state_dict(value)
            except (RuntimeError, ValueError, KeyError) as error:
                raise Error(f"the saved state does not fit this State's {name}: {error}", Code.BAD_INPUT) from error
            if isinstance(target, nn.Module | torch.optim.Optimizer):
                target.zero_grad()
        # A value that was assigned later may be a view of something else, such as the dataset.
        elif name not in self._originals or target is not self._originals[name] or not _overwrite(target, value):
            setattr(self, name, value)

    def _enter(self) -> None:
        """Makes a survivor like a rank that has just joined, wherever in the function the last generation ended."""
        vars(self).update(self._values())  # Drops the wrappers of that generation.
        for owner, mode, value in self._modes:
            if getattr(owner, mode) != value:
                setattr(owner, mode, value)
        self.restore()

    def _commit(self, call: str, durable: bool) -> None:
        current = self._generation(call)
        current.checks.on_commit(call)
        contents = self._contents()
        buffers = [
            tensor
            for name, value in sorted(self._values().items())
            if isinstance(value, nn.Module)
            for tensor in contents[name].values()
            if type(tensor) is Tensor
        ]
        if buffers and current.group.size > 1:
            _take_from_rank_0(buffers, current.group)
        parts = codec.encode(contents)
        if late := contents[_WITH_STATE_DICT] - self._objects:
            raise Error(
                f"{call}: a rank that joins would have no {min(late)!r} to load the state into; "
                "put it in the State before calling the @elastic function"
            )
        current.worker.commit(parts, durable)
        if self._take_rank_0:
            self.restore()

    def _values(self) -> dict[str, Any]:
        values = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {
            name: each.module if isinstance(each, DistributedDataParallel) else each for name, each in values.items()
        }

    def _optimizers(self) -> list[torch.optim.Optimizer]:
        return [each for each in self._values().values() if isinstance(each, torch.optim.Optimizer)]

    def _contents(self) -> dict[str, Any]:
        contents = self._values()
        with_state_dict = {name for name, value in contents.items() if _has_state_dict(value)}
        for name in with_state_dict:
            value = contents[name]
            # With keep_vars, parameters differ from buffers by their type.
            contents[name] = value.state_dict(keep_vars=True) if isinstance(value, nn.Module) else value.state_dict()
        return {**contents, _WITH_STATE_DICT: with_state_dict}

    def _make_worker(self) -> Worker:
        values, contents = self._values(), self._contents()
        parts = codec.encode(contents)
        self._objects = contents[_WITH_STATE_DICT]
        # One object under two names cannot take two values, so only one of the names keeps it.
        names = {id(value): name for name, value in sorted(values.items()) if _is_mutable(value)}
        self._originals = {name: values[name] for name in names.values()}
        modules = [each for value in values.values() if isinstance(value, nn.Module) for each in value.modules()]
        weights = [each for module in modules for each in module.parameters(recurse=False)]
        self._modes = [(each, "training", each.training) for each in modules]
        self._modes += [(each, "requires_grad", each.requires_grad) for each in weights]
        tensors = [each for each in self._originals.values() if isinstance(each, Tensor)]
        _require_trained_in(values, [tensors, *(contents[name] for name in self._objects)])
        return Worker(parts, self._checkpoints, self._take_rank_0)

    def _generation(self, call: str) -> generation.Generation:
        current = generation.require(call)
        if current.state is not self:
            raise Error(
                f"{call}: only the State that was passed to the @elastic function is kept; put all values in it"
            )
        return current


def _has_state_dict(value: Any) -> bool:
    return hasattr(value, "state_dict") and hasattr(value, "load_state_dict")


def _is_mutable(value: Any) -> bool:
    numpy = sys.modules.get("numpy")
    return isinstance(value, Tensor | list | dict | set) or (numpy is not None and isinstance(value, numpy.ndarray))


def _overwrite(target: Any, value: Any) -> bool:
    """Returns False if `target` cannot take the value."""
    if isinstance(target, Tensor):
        if not isinstance(value, Tensor) or (target.shape, target.dtype) != (value.shape, value.dtype):
            return False
        target.data.copy_(value)
        target.grad = None
    elif type(target) is not type(value):
        return False
    elif isinstance(target, list):
        target[:] = value
    elif isinstance(target, dict | set):
        target.clear()
        target.update(value)
    elif (target.shape, target.dtype) == (value.shape, value.dtype) and target.flags.writeable:
        target[...] = value
    else:
        return False
    return True


def _tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _tensors_in(each)


def _require_trained_in(values: dict[str, Any], restored: list[Any]) -> None:
    """Refuses an optimizer that changes parameters which no rollback, new rank or checkpoint would get."""
    addresses = {each.data_ptr() for each in _tensors_in(restored)}
    for name, value in values.items():
        groups = value.param_groups if isinstance(value, torch.optim.Optimizer) else []
        for each in _tensors_in([group["params"] for group in groups]):
            if each.requires_grad and each.data_ptr() not in addresses:
                raise Error(
                    f"the State's {name} trains a parameter of shape {list(each.shape)} that the State would not "
                    "restore; add its module to the State, or a torch.nn.ParameterList that holds it"
                )


def _take_from_rank_0(tensors: list[Tensor], group: Group) -> None:
    """One broadcast for all of them."""
    pieces = [each.detach().cpu().contiguous().view(-1).view(torch.uint8) for each in tensors]
    whole = torch.cat(pieces)
    group.broadcast(memory_of(whole), 0)
    if group.rank != 0:
        for tensor, piece in zip(tensors, whole.split([len(each) for each in pieces]), strict=True):
            tensor.data.copy_(piece.clone().view(tensor.dtype).view(tensor.shape))  # The clone is aligned.
