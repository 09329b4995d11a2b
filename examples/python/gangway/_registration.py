"""Tells PyTorch of the backend. It runs at the end of `import torch`, which `gangway.torch` itself may have begun."""

from typing import Any


def _create(options: Any, _backend_options: Any) -> Any:
    from .torch.backend import create

    return create(options)


def register_backend() -> None:
    import torch.distributed as dist

    if dist.is_available():
        dist.Backend.register_backend("gangway", _create, extended_api=True, devices=["cpu"])
