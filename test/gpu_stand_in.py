"""The GPU's graphs and buffers on the CPU, and what a GPU would refuse in them."""

from unittest.mock import patch

import onnx
import torch
from helpers import on_the_cpu
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

INDEXING = ("index", "index_put", "index_put_")


def as_on_a_gpu(name, halves=False):
    runtime = on_the_cpu(name)
    runtime.replays, runtime.halves = True, halves
    return runtime


class CaptureFaults(TorchDispatchMode):
    """Notes what a CUDA graph could not replay."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, operator, types, arguments=(), named=None):
        name = operator.overloadpacket.__name__
        if name.startswith("lift_fresh"):
            self.seen.add("a tensor from Python's data")
        if torch.Tag.data_dependent_output in operator.tags:
            self.seen.add("a read on the host")
        if name in INDEXING:
            by_data = any(
                getattr(i, "dtype", None) == torch.bool for i in tree_leaves(arguments[1])
            )
        else:
            by_data = torch.Tag.dynamic_output_shape in operator.tags
        if by_data:
            self.seen.add("a shape that depends on data")
        return operator(*arguments, **named or {})


def capture_faults(run):
    """transformers leaves out some of its reads while a stream is being captured."""
    with patch("torch.cuda.is_current_stream_capturing", lambda: True), CaptureFaults() as faults:
        run()
    return faults.seen


def stray_tensors(module):
    """Those that moving the module to a GPU would leave behind."""
    attributes = ((name, v) for part in module.modules() for name, v in vars(part).items())
    return [name for name, value in attributes if isinstance(value, torch.Tensor)]


def uint8_readers(path):
    """The kinds of operator that read a uint8 input. TensorRT allows only Cast."""
    graph = onnx.load(path).graph
    images = {i.name for i in graph.input if i.type.tensor_type.elem_type == onnx.TensorProto.UINT8}
    return {node.op_type for node in graph.node if images & set(node.input)}
