import subprocess

import cv2
import numpy as np
import onnxruntime
import pytest
import torch
from deepguided_train.band_model import BandModel
from deepguided_train.export_check import run_in_library, run_in_torch
from deepguided_train.model_file import write_model
from deepguided_train.onnx_export import export_onnx
from deepguided_train.paper_model import VARIANTS, PaperModel
from deepguided_train.pictures import read_picture, write_picture
from helpers import psnr

MODELS = [*VARIANTS, "bands", "grey bands", "spread bands"]


def random_model(name):
    """Shaken, so that no weight is at a starting value that would hide a fault."""
    torch.manual_seed(1)
    model = PaperModel(VARIANTS[name]) if name in VARIANTS else BandModel("grey" in name, "spread" in name)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_((0.02 if name in VARIANTS else 0.04) * torch.randn_like(parameter))
        if name in VARIANTS:
            model.lr[-1].bias.fill_(0.5)  # away from the clamp
    return model


@pytest.mark.parametrize("size", [(1024, 1280), (333, 190), (40, 900)])
@pytest.mark.parametrize("name", MODELS)
def test_library_agrees_with_pytorch(programs, scene, tmp_path, name, size):
    model, picture = random_model(name), scene(0, *size)
    write_model(tmp_path / "m.dgm", model, 'A "quoted" back\\slash, naïve\nand on two lines')
    expected = run_in_torch(model, picture)
    assert psnr(expected, picture) < 35
    assert (
        psnr(run_in_library(programs / "deepguided", tmp_path / "m.dgm", picture), expected) > 55
    )  # rounding gives 59


@pytest.mark.parametrize("name", MODELS)
def test_net_is_standard_onnx_and_takes_other_sizes(name):
    model = random_model(name)
    net, (channels, *size) = export_onnx(model.small_net(), model.small_shape()), model.small_shape()

    def check(run, height, width):
        planes = torch.rand(1, channels, height, width)
        np.testing.assert_allclose(run(planes.numpy()), model.small_net()(planes).detach().numpy(), atol=1e-4)

    def run_in_opencv(planes):
        loaded.setInput(planes)
        return loaded.forward()

    check(lambda planes: onnxruntime.InferenceSession(net).run(None, {"input": planes})[0], *size)
    loaded = cv2.dnn.readNetFromONNX(np.frombuffer(net, np.uint8))
    for other in [(64, 112), (96, 64), (64, 112)]:
        check(run_in_opencv, *other)


@pytest.mark.parametrize("name", ["bands", "grey bands"])
def test_training_samples_stand_for_the_whole_result(scene, name):
    model, picture = random_model(name), scene(0, 1024, 1024)
    result, wanted = model(model.example(picture, run_in_torch(model, picture)).to("cpu"))
    assert psnr(result.detach().clamp(0, 1).numpy(), wanted.numpy()) > 48  # a level, root mean square


@pytest.mark.parametrize("name", MODELS)
def test_one_object_remembers_nothing_of_other_sizes(programs, scene, tmp_path, name):
    write_model(tmp_path / "m.dgm", random_model(name), "A test")
    pictures = [scene(0, 96, 128), scene(1, 128, 96), scene(0, 96, 128)]
    for i, picture in enumerate(pictures):
        write_picture(tmp_path / f"in/{i}.png", picture)
    subprocess.run([programs / "deepguided", "enhance", "-m", "m.dgm", "in", "-o", "out"], cwd=tmp_path, check=True)
    for i, picture in enumerate(pictures):
        fresh = run_in_library(programs / "deepguided", tmp_path / "m.dgm", picture)
        np.testing.assert_array_equal(read_picture(tmp_path / f"out/{i}.png"), fresh)


def test_unknown_layer_is_refused():
    with pytest.raises(NotImplementedError, match="Tanh"):
        export_onnx(torch.nn.Sequential(torch.nn.Tanh()), (3, 8, 8))
