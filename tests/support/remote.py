"""A device with memory of its own, for machines with no GPU.

Its tensors hold their numbers on the CPU. As on a GPU, an operation fails if it mixes them with
the CPU's, NumPy cannot read them, and each copy either way is recorded. Only the
whole numbers that are read back, as sizes are, go unrecorded.
"""

import traceback

import torch
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

DEVICE = torch.device("meta")
aten = torch.ops.aten
_COPYING = {
    aten._to_copy,
    aten.copy_,
    aten.index,
    aten.index_put,
    aten.index_put_,
    aten._index_put_impl_,
}


class Remote(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, held):
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=DEVICE
        )
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        raise RuntimeError("A remote tensor is used outside of `with Device()`.")

    def tolist(self):
        return self.cpu().tolist()

    def __repr__(self):
        return f"Remote({self.held})"


class Device(TorchDispatchMode):
    """While it is entered, `DEVICE` works. Given a real device, it only records the copies."""

    def __init__(self, device=DEVICE):
        super().__init__()
        self.device, self.copies = device, []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        given = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
        from_remote = any(not x.is_cpu for x in given)
        from_host = any(x.is_cpu and x.dim() for x in given)
        to_remote = kwargs["device"].type != "cpu" if kwargs.get("device") else from_remote
        copying = operation.overloadpacket in _COPYING
        read = operation is aten._local_scalar_dense.default and given[0].is_floating_point()
        if (read and from_remote) or (copying and (from_host if to_remote else from_remote)):
            self.copies.append("".join(traceback.format_stack(limit=5)))
        if self.device != DEVICE or not (from_remote or to_remote):
            return operation(*args, **kwargs)
        if from_host and from_remote and not copying:
            raise RuntimeError(f"{operation} has tensors on two devices.")

        def local(x):
            if isinstance(x, torch.device):
                return torch.device("cpu")
            return x.held if isinstance(x, Remote) else x

        result = operation(*tree_map(local, args), **tree_map(local, kwargs))
        if not to_remote:
            return result
        result = tree_map_only(torch.Tensor, Remote, result)
        return return_and_correct_aliasing(operation, args, kwargs, result)
