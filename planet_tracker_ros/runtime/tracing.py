"""Makes a hub's model fit for a CUDA graph, which can replay nothing that the host does."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, fx, nn


@torch.no_grad()
def traced(module: nn.Module, inputs: Sequence[Tensor]) -> nn.Module:
    """The same function, with all that does not depend on its inputs worked out beforehand.

    Models with deformable attention build tables of shapes from Python's numbers on every run.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Without any decomposition, this only rewrites the operations that work in place.
        program = torch.export.export(module, tuple(inputs)).run_decompositions({}).module()
        _fold_constants(program)
    return program


def _fold_constants(program: fx.GraphModule) -> None:
    graph, interpreter = program.graph, fx.Interpreter(program)
    constants: dict[fx.Node, Any] = interpreter.env
    for node in graph.nodes:
        known = all(source in constants for source in node.all_input_nodes)
        if node.op in ("get_attr", "call_function") and known:
            constants[node] = interpreter.run_node(node)
    for node, value in reversed(constants.items()):
        if node.users and isinstance(value, Tensor):
            program.register_buffer(f"folded_{node.name}", value.detach())
            with graph.inserting_before(node):
                node.replace_all_uses_with(graph.get_attr(f"folded_{node.name}"))
        if not node.users:
            graph.erase_node(node)
    program.recompile()
