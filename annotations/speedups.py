"""Faster copies of the ONNX models, made on first use and kept in the user's cache."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import TYPE_CHECKING

import numpy as np
import soundfile
from platformdirs import user_cache_path

from annotations.features import features_of
from annotations.hashes import sha256_of
from annotations.models import SEGMENTATION, load_onnx
from annotations.samples import unit
from schemas.training import Features

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto, NodeProto

CALIBRATION = Path(__file__).with_name("calibration.opus")  # synthetic speech: `python -m benchmarks.integers --make`
CALIBRATION_CLIPS = 10
FAITHFUL = 0.99  # the mean cosine that vectors in integers must have with the exact ones; 0.998 is usual

_GATE = ["Add", "Conv", "Relu", "Conv", "Sigmoid"]


def faster(path: Path, rewrite: Callable[["ModelProto", Path], None]) -> Path:
    copy = user_cache_path("voxcorpus", ensure_exists=True) / f"{rewrite.__name__}-{sha256_of(path)[:16]}.onnx"
    if not copy.exists():
        import onnx

        load_onnx(path)  # which names a damaged file
        with TemporaryDirectory(dir=copy.parent) as scratch:
            rewrite(onnx.load(path), Path(scratch, copy.name))
            Path(scratch, copy.name).replace(copy)
    return copy


def quick_segmentation(model: "ModelProto", out: Path) -> None:
    """Run the recurrent layers in integers, which halves their time on a CPU, and the filters as a picture's."""
    from onnxruntime.quantization import quantize_dynamic

    if hashlib.sha256(model.SerializeToString()).hexdigest() == SEGMENTATION.sha256:  # other exports may differ
        _filters_in_two_dimensions(model.graph)
    with _without_advice():
        # Seven bits, because processors without VNNI saturate on eight.
        quantize_dynamic(model, out, op_types_to_quantize=["LSTM"], per_channel=True, reduce_range=True)


def _filters_in_two_dimensions(graph: "GraphProto") -> None:
    """ONNX Runtime's fastest convolutions and poolings are for pictures, so the sound is made one, a pixel high."""
    from onnx import TensorProto
    from onnx.helper import make_node, make_tensor

    weights, nodes = {tensor.name: tensor for tensor in graph.initializer}, []
    graph.initializer.append(make_tensor("height", TensorProto.INT64, [1], [2]))
    for node in graph.node:
        if node.op_type == "If":  # which asks whether the sound is mono
            output, (node, *_) = node.output[0], next(a.g.node for a in node.attribute if a.name == "then_branch")
            node.output[0] = output
        if node.op_type not in ("Conv", "Abs", "MaxPool"):
            nodes.append(node)
            continue
        if node.op_type == "Conv":
            weights[node.input[1]].dims.insert(2, 1)
        for attribute in node.attribute:
            if attribute.ints:
                ints = attribute.ints
                ints[:] = [0, ints[0], 0, ints[1]] if attribute.name == "pads" else [1, *ints]
        before, after = node.input[0], node.output[0]
        node.input[0], node.output[0] = f"{before}/flat", f"{after}/flat"
        if nodes[-1].op_type == "Squeeze" and nodes[-1].output[0] == before:
            nodes.pop()
        else:
            nodes.append(make_node("Unsqueeze", [before, "height"], [node.input[0]]))
        nodes += [node, make_node("Squeeze", [node.output[0], "height"], [after])]
    _keep_needed(graph, nodes)


def integer_convolutions(model: "ModelProto", out: Path) -> None:
    """Run most of CAM++ in integers, which takes a third off its time on a CPU.

    Exports of it differ, so layers are told by their shapes, and a copy whose vectors stray is not used.
    """
    import onnx
    from onnxruntime.quantization import QuantFormat, QuantType, quantize_static

    onnx.save(model, exact := out.with_name("exact.onnx"))
    clips = np.array_split(soundfile.read(CALIBRATION, dtype="float32")[0], CALIBRATION_CLIPS)
    feeds = [{model.graph.input[0].name: features_of(clip, Features(bands=80, window="povey"))[None]} for clip in clips]
    unread = iter(feeds)
    with _without_advice():
        quantize_static(
            exact,
            out,
            SimpleNamespace(get_next=lambda: next(unread, None)),
            QuantFormat.QOperator,
            ["Conv", "Add", "Relu"],
            nodes_to_quantize=_tolerant(model.graph),
            per_channel=True,
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QUInt8,  # unsigned ones keep all eight bits on any processor
        )
    before, after = (
        unit(np.vstack([session.run(None, feed)[0] for feed in feeds])) for session in map(load_onnx, (exact, out))
    )
    if not (before * after).sum(axis=1).mean() >= FAITHFUL:
        exact.replace(out)


def _tolerant(graph: "GraphProto") -> list[str]:
    """The residual blocks and the dense layers. The gates are cheap, and the transitions lose too much by rounding."""
    shapes = {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    names, rounded = [], set[str]()
    for node in graph.node:
        match shapes.get(node.input[1]) if node.op_type == "Conv" else None:
            case [32, 32, _, _] | [128, _, 1] | [32, 128, 3]:
                chosen = True
            case _:
                chosen = node.op_type in ("Add", "Relu") and not rounded.isdisjoint(node.input)
        if chosen:
            names.append(node.name)
            rounded.update(node.output)
    return names


@contextmanager
def _without_advice() -> Iterator[None]:
    """The quantiser advises a step that these models do not need, in a way that would set up the program's logging."""
    logging.root.addHandler(silence := logging.NullHandler())
    try:
        yield
    finally:
        logging.root.removeHandler(silence)


def gates_by_segment(model: "ModelProto", out: Path) -> None:
    """Give the same vectors a fifth sooner.

    Each of CAM++'s 52 layers averages its input over segments of 100 frames, repeats each average 100 times, and only
    then works out a gate from it. Here the gate is worked out once a segment and then repeated, and the averaging and
    the repeating are each a product with one small matrix that all the layers share.
    """
    import onnx
    from onnx.helper import make_node

    graph = model.graph
    reader = {name: node for node in graph.node for name in node.input if node.op_type != "Shape"}
    nodes = list(graph.node)
    for pool in [node for node in nodes if node.op_type == "AveragePool"]:
        path = [pool]
        while path[-1].op_type != "Sigmoid" and path[-1].output[0] in reader:
            path.append(reader[path[-1].output[0]])
        if [node.op_type for node in path[-len(_GATE) :]] != _GATE:
            continue
        repeated, add, sigmoid = path[-len(_GATE) - 1].output[0], path[-len(_GATE)], path[-1]
        shared = [] if any(node.output[0] == "averaging" for node in nodes) else _matrices(pool, graph)
        add.input[list(add.input).index(repeated)] = pool.output[0]
        gate, sigmoid.output[0] = sigmoid.output[0], f"{sigmoid.output[0]}/by-segment"
        nodes.insert(nodes.index(sigmoid) + 1, make_node("MatMul", [sigmoid.output[0], "repeating"], [gate]))
        at = nodes.index(pool)
        nodes[at : at + 1] = [*shared, make_node("MatMul", [pool.input[0], "averaging"], pool.output)]
    _keep_needed(graph, nodes)
    onnx.save(model, out)


def _keep_needed(graph: "GraphProto", nodes: list["NodeProto"]) -> None:
    """Make these the graph's nodes, less those that lead to no output."""
    needed, kept = {port.name for port in graph.output}, []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    graph.ClearField("node")
    graph.ClearField("value_info")
    graph.node.extend(reversed(kept))


def _matrices(pool: "NodeProto", graph: "GraphProto") -> list["NodeProto"]:
    """`averaging` is the pooling itself done to an identity matrix, so the last, short segment is treated as before."""
    from onnx import TensorProto
    from onnx.helper import make_node, make_tensor

    graph.initializer.append(make_tensor("time-twice", TensorProto.INT64, [2], [2, 2]))
    graph.initializer.append(make_tensor("three-axes", TensorProto.INT64, [3], [1, 1, 1]))
    pooling = make_node("AveragePool", ["identity-batch"], ["averaging"])
    pooling.attribute.extend(pool.attribute)
    return [
        make_node("Shape", [pool.input[0]], ["layer-shape"]),
        make_node("Gather", ["layer-shape", "time-twice"], ["square"]),
        make_node("ConstantOfShape", ["square"], ["zeros"]),
        make_node("EyeLike", ["zeros"], ["identity"]),
        make_node("Expand", ["identity", "three-axes"], ["identity-batch"]),
        pooling,
        make_node("Sign", ["averaging"], ["members"]),
        make_node("Transpose", ["members"], ["repeating"], perm=[0, 2, 1]),
    ]
