"""Sharing the work among the processes that `torchrun` starts. Alone, a process does it all."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar, cast

import torch
from torch import distributed, nn

T = TypeVar("T")
R = TypeVar("R")


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def is_launched() -> bool:
    return int(os.environ.get("WORLD_SIZE", "1")) > 1


def is_first() -> bool:
    return os.environ.get("RANK", "0") == "0"


def local_gpu() -> int:
    return int(os.environ.get("LOCAL_RANK", "0"))


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    if not is_launched():
        yield
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


def averaging(module: nn.Module) -> nn.Module:
    """The module, with its gradients averaged over the processes."""
    if size() == 1:
        return module
    return nn.parallel.DistributedDataParallel(module, find_unused_parameters=True)


def gathered(value: T) -> list[T]:
    """Each process's value, in their order."""
    if size() == 1:
        return [value]
    values: list[Any] = [None] * size()
    distributed.all_gather_object(values, value)
    return cast(list[T], values)


def shared_map(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, with the processes taking turns. Each must consume all of it."""
    waiting = iter(items)
    while turn := list(islice(waiting, size())):
        for results in gathered([work(item) for item in turn[rank() : rank() + 1]]):
            yield from results
