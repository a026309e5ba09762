"""Sharing the work among the processes that `torchrun` starts. Alone, a process does it all."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import distributed, nn

T = TypeVar("T")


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


def gathered(values: ArrayLike) -> list[NDArray[np.float32]]:
    """Each process's array, in their order. They travel as tensors, since objects would pickle."""
    own = torch.as_tensor(np.ascontiguousarray(values, np.float32))
    if size() == 1:
        return [own.numpy()]
    shapes = [torch.tensor(own.shape) for _ in range(size())]
    distributed.all_gather(shapes, torch.tensor(own.shape))
    arrays = [own if n == rank() else torch.empty(*shape) for n, shape in enumerate(shapes)]
    for sender, array in enumerate(arrays):
        distributed.broadcast(array, sender)
    return [array.numpy() for array in arrays]


def shared_map(
    work: Callable[[T], ArrayLike], items: Iterable[T]
) -> Iterator[tuple[T, NDArray[np.float32]]]:
    """Each item with its result, the processes taking turns. Each must consume all of it."""
    waiting = iter(items)
    while turn := list(islice(waiting, size())):
        yield from zip(turn, gathered(work(turn[rank() % len(turn)])), strict=False)
