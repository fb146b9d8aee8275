"""Writes a module as ONNX that every OpenCV from 4.6 on runs rightly, at any input size.

torch.onnx emits operators that cv::dnn 4.6 refuses or gets wrong, so the traced graph is translated here, and
anything outside the tested set is an error.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, fx, nn
from torch.fx.passes.shape_prop import ShapeProp

from .guided_layers import AdaptiveNorm

OPSET = 11
_ELEMENTWISE: dict[Callable[..., Any], str] = {
    operator.add: "Add",
    operator.sub: "Sub",
    operator.mul: "Mul",
    operator.truediv: "Div",
}


class _Tracer(fx.Tracer):
    def is_leaf_module(self, m: nn.Module, module_qualified_name: str) -> bool:
        return isinstance(m, AdaptiveNorm) or super().is_leaf_module(m, module_qualified_name)


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, kind: str, *inputs: str | Tensor, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if isinstance(value, Tensor):
                self.constants.append(numpy_helper.from_array(value.detach().cpu().numpy(), f"c{len(self.constants)}"))
            names.append(self.constants[-1].name if isinstance(value, Tensor) else value)
        self.nodes.append(helper.make_node(kind, names, [f"t{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def pointwise(self, source: str, weights: Tensor, biases: Tensor) -> str:
        return self.add("Conv", source, weights[..., None, None], biases, kernel_shape=[1, 1])

    def conv(self, layer: nn.Conv2d, source: str) -> str:
        weights = [layer.weight] if layer.bias is None else [layer.weight, layer.bias]
        shape = {"kernel_shape": layer.kernel_size, "strides": layer.stride, "dilations": layer.dilation}
        return self.add("Conv", source, *weights, pads=list(layer.padding) * 2, group=layer.groups, **shape)

    def adaptive_norm(self, layer: AdaptiveNorm, source: str) -> str:
        # With a scale or bias of its own, InstanceNormalization goes wrong in cv::dnn 4.6 after a change of size.
        ones = torch.ones_like(layer.bn.weight)
        normal = self.add("InstanceNormalization", source, ones, 0 * ones, epsilon=layer.EPS)
        weights = torch.cat([torch.diag(layer.w_0 * ones), torch.diag(layer.w_1 * layer.bn.weight)], 1)
        return self.pointwise(self.add("Concat", source, normal, axis=1), weights, layer.w_1 * layer.bn.bias)

    def layer(self, layer: nn.Module, source: str) -> str:
        match layer:
            case nn.Conv2d(padding_mode="zeros"):
                return self.conv(layer, source)
            case AdaptiveNorm():
                return self.adaptive_norm(layer, source)
            case nn.ReLU():
                return self.add("Relu", source)
            case nn.LeakyReLU():
                return self.add("LeakyRelu", source, alpha=layer.negative_slope)
            case nn.AdaptiveAvgPool2d(output_size=1):
                return self.add("GlobalAveragePool", source)
            case nn.AdaptiveMaxPool2d(output_size=1):
                return self.add("GlobalMaxPool", source)
            case nn.Upsample(mode="nearest", scale_factor=float(factor)):
                scales = torch.tensor([1, 1, factor, factor])
                modes = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
                return self.add("Resize", source, torch.empty(0), scales, **modes)
        raise NotImplementedError(f"{layer} is not known to work in cv::dnn")


def export_onnx(module: nn.Module, shape: tuple[int, int, int]) -> bytes:
    """`shape` is (channels, height, width) of a typical input; the net also takes other sizes."""
    traced = fx.GraphModule(module, _Tracer().trace(module))
    ShapeProp(traced).propagate(torch.zeros(1, *shape))
    graph = _Graph()
    names: dict[Any, str] = {}
    *steps, output = traced.graph.nodes
    for node in steps:
        if node.op == "placeholder":
            names[node] = "input"
        elif node.op == "call_module":
            names[node] = graph.layer(traced.get_submodule(node.target), names[node.args[0]])
        elif node.target in _ELEMENTWISE:
            names[node] = graph.add(_ELEMENTWISE[node.target], *(names[value] for value in node.args))
        elif node.target is torch.cat:
            names[node] = graph.add("Concat", *(names[value] for value in node.args[0]), axis=node.args[1])
        elif node.target is torch.ones_like:
            count = node.meta["tensor_meta"].shape[1]
            names[node] = graph.pointwise(names[node.args[0]], torch.zeros(count, count), torch.ones(count))
        else:
            raise NotImplementedError(f"{node.target} is not known to work in cv::dnn")

    def declare(name: str, sizes: Any) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, list(np.array(sizes).tolist()))

    result = output.args[0]
    ends = [declare("input", (1, *shape))], [declare(names[result], result.meta["tensor_meta"].shape)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "deepguided", *ends, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=6,
    )
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())
