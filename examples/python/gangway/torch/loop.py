"""The decorator `elastic`."""

import contextlib
import functools
import weakref
from collections.abc import Callable, Iterator
from typing import Concatenate, ParamSpec, TypeVar, overload

import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from ..errors import Code, Error
from ..group import Group
from . import generation
from .default_group import default_process_group
from .state import State

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Training = Callable[Concatenate[State, Arguments], Result]


@overload
def elastic(train: Training[Arguments, Result], /) -> Training[Arguments, Result]: ...
@overload
def elastic(*, backend: str = ...) -> Callable[[Training[Arguments, Result]], Training[Arguments, Result]]: ...
def elastic(train: Training[Arguments, Result] | None = None, /, *, backend: str = "gangway") -> object:
    """Makes `train(state, ...)` join the job, and run again from the last commit after each regrouping.

    Each time, torch.distributed's default group is the generation, with this `backend`: "gangway", "gloo" or "nccl".
    So wrap the model in DistributedDataParallel, and make any subgroups, inside the function.
    """
    if backend not in ("gangway", "gloo", "nccl"):
        raise Error(f'the backend of @elastic must be "gangway", "gloo" or "nccl", not {backend!r}')
    if train is None:
        return functools.partial(elastic, backend=backend)
    if not callable(train):
        raise Error(f"@elastic takes its backend by name, as in @elastic(backend={train!r})")

    @functools.wraps(train)
    def run(state: State, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if not isinstance(state, State):
            raise Error(f"the first argument of an @elastic function must be a State, not a {type(state).__name__}")
        if not dist.is_backend_available(backend):
            raise Error(f"this build of PyTorch has no {backend}", Code.UNSUPPORTED)
        if dist.is_initialized():
            raise Error("@elastic starts torch.distributed for each generation; remove the call of init_process_group")
        worker = state._make_worker()

        def run_generation(group: Group) -> Result:
            current = generation.Generation(worker, group, state)
            with generation.entered(current), default_process_group(backend, group), _retiring_wrappers():
                state._enter()
                with current.checks.watching(state._optimizers()):
                    return train(state, *arguments, **options)

        return worker.run(run_generation)

    return run


@contextlib.contextmanager
def _retiring_wrappers() -> Iterator[None]:
    """Removes the hooks of each DistributedDataParallel made meanwhile, which would go on calling the old group."""
    wrappers: list[weakref.ref[DistributedDataParallel]] = []

    def note(module: nn.Module, _name: str, _child: nn.Module) -> None:
        if isinstance(module, DistributedDataParallel):
            wrappers.append(weakref.ref(module))

    hook = nn.modules.module.register_module_module_registration_hook(note)
    try:
        yield
    finally:
        hook.remove()
        for reference in wrappers:
            if (wrapper := reference()) is not None and hasattr(wrapper, "reducer"):
                wrapper._remove_autograd_hooks()
                wrapper.register_forward_pre_hook(_refuse_use)


def _refuse_use(_wrapper: nn.Module, _inputs: object) -> None:
    raise Error("this DistributedDataParallel is of a generation that has ended; wrap the model anew, or use .module")
