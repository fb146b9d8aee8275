import cv2
import numpy as np
import pytest
import torch
from deepguided_train.__main__ import main
from deepguided_train.export_check import run_program
from deepguided_train.model_file import write_model
from deepguided_train.pictures import write_picture
from deepguided_train.refinement import GuidedRefinement
from deepguided_train.svlrm.depth_lessons import depth_lesson
from deepguided_train.svlrm.export_check import check_export
from deepguided_train.svlrm.lessons import as_batch
from deepguided_train.svlrm.models import CellModel, PaperModel
from deepguided_train.svlrm.recipes import RECIPES
from deepguided_train.svlrm.unet import Level


@pytest.mark.parametrize("task", ["depth", "prediction", "photo", "texture", "flash", "paper depth", "paper flash"])
def test_library_agrees_with_pytorch_on_random_weights(programs, tmp_path, task):
    torch.manual_seed(0)
    if task.startswith("paper"):
        model = PaperModel(task.split()[1])
        model.net[-1].bias.data += 0.4
    else:
        model = CellModel(task, [Level(8, 1, 1), Level(8, 1, 0), Level(8, 1, 0)], (8,))
        torch.nn.init.normal_(model.net.head[-1].weight, std=0.5)
    write_model(tmp_path / "m.dgm", model, "Random")
    assert check_export(programs / "deepguided", tmp_path / "m.dgm", model) >= 90


@pytest.fixture(scope="module")
def little_data(data, tmp_path_factory):
    """A few files of each training set, which load in a moment."""
    folder = tmp_path_factory.mktemp("data")
    for part in ["photos/cid22", "depth/nyu_train", "depth/middlebury2014", "flash/train", "masks/ecssd", "masks/voc"]:
        (folder / part).mkdir(parents=True)
        for path in sorted((data / part).iterdir())[:8]:
            (folder / part / path.name).symlink_to(path)
    return folder


@pytest.mark.parametrize(("name", "architecture"), [*((name, "cells") for name in RECIPES), ("denoise", "paper")])
def test_recipe_trains_and_exports(little_data, programs, tmp_path, capsys, name, architecture):
    options = ["--data", little_data, "--programs", programs, "--architecture", architecture, "-o", tmp_path / "m.dgm"]
    assert main(["joint", name, "--steps", "2", *map(str, options)]) == 0
    assert "the library agrees with PyTorch" in capsys.readouterr().out


def test_changed_data_starts_a_new_run(programs, tmp_path, scene, capsys):
    def train_on(seeds):
        for index, seed in enumerate(seeds):
            write_picture(tmp_path / f"data/photos/{index}.png", scene(seed, 256, 256))
        options = ["--data", tmp_path / "data", "--programs", programs, "-o", tmp_path / "m.dgm"]
        assert main(["joint", "denoise", "--steps", "2", *map(str, options)]) == 0
        return (tmp_path / "m.dgm").read_bytes(), "Resuming" in capsys.readouterr().out

    first, _ = train_on([0, 1])
    assert train_on([0, 1]) == (first, True)  # rewritten files with the same contents
    changed, resumed = train_on([0, 2])
    assert not resumed
    assert changed != first


def test_library_agrees_with_pytorch_where_depth_contrast_is_clamped(programs, tmp_path, scene):
    torch.manual_seed(0)
    model = CellModel("depth", [Level(8, 1, 1)], (8,)).eval()
    torch.nn.init.normal_(model.net.head[-1].weight, std=0.5)
    write_model(tmp_path / "m.dgm", model, "Random")
    # The library measures the range, 1, at half size, where this checkerboard of +-3 averages out.
    guide, depth = scene(0, 96, 96), np.full((96, 96), 10, np.float32)
    depth[:, 48:] += 1
    depth[16:80, 16:80] += 6 * (np.indices((64, 64)).sum(0) % 2 - 0.5)
    with torch.no_grad():
        expected = model.result(as_batch([depth_lesson(guide, depth, None, depth)]))[0, 0].numpy().clip(3.5)

    cv2.imwrite(str(tmp_path / "guide.pfm"), guide[..., ::-1])
    cv2.imwrite(str(tmp_path / "depth.pfm"), depth)
    arguments = ["restore", tmp_path / "depth.pfm", "--guide", tmp_path / "guide.pfm", "-o", tmp_path / "out.pfm"]
    run_program(programs / "deepguided", tmp_path / "m.dgm", *arguments)
    # Single-precision rounding of values near 10.
    np.testing.assert_allclose(cv2.imread(str(tmp_path / "out.pfm"), -1), expected, atol=1e-3)


def test_published_svlrm_checkpoint_gives_its_result(data, programs, tmp_path):
    folder = data / "published/svlrm"
    assert main(["import", str(folder / "x8.pth"), "-o", str(tmp_path / "m.dgm")]) == 0
    arguments = ["upsample", folder / "x8_input.png", "--guide", folder / "guide.png", "-o", tmp_path / "out.png"]
    run_program(programs / "deepguided", tmp_path / "m.dgm", *arguments)
    result, expected = (cv2.imread(str(path), 0) for path in (tmp_path / "out.png", folder / "x8_expected.png"))
    assert cv2.norm(result, expected, cv2.NORM_INF) <= 1


def test_refinement_gradients():
    torch.manual_seed(0)
    layer = GuidedRefinement(guides=2, radius=1, hidden=3).double()
    names, weights = zip(*layer.named_parameters(), strict=True)

    def run(picture, prediction, *values):
        return torch.func.functional_call(layer, dict(zip(names, values, strict=True)), (picture, prediction))

    inputs = [torch.rand(shape, dtype=torch.double, requires_grad=True) for shape in [(1, 3, 5, 6), (1, 2, 3, 3)]]
    assert torch.autograd.gradcheck(run, [*inputs, *weights])


@pytest.mark.parametrize("task", ["depth", "saliency", "segmentation"])
def test_imported_guide_runs_as_the_paper_has_it(programs, tmp_path, scene, task):
    torch.manual_seed(0)
    layer = GuidedRefinement(1, 8 if task == "saliency" else 4)
    tensors = {f"module.{name}": value for name, value in layer.state_dict().items()} | {"other": torch.zeros(2)}
    torch.save(tensors, tmp_path / "c.pth")
    assert main(["import", str(tmp_path / "c.pth"), "-o", str(tmp_path / "m.dgm")]) == 1  # which task?
    assert main(["import", str(tmp_path / "c.pth"), "--task", task, "-o", str(tmp_path / "m.dgm")]) == 0

    rgb, logits = scene(1), np.ascontiguousarray(scene(2, 24, 32)[..., 0] * 8 - 4)
    cv2.imwrite(str(tmp_path / "photo.pfm"), rgb[..., ::-1])
    cv2.imwrite(str(tmp_path / "logits.pfm"), logits)
    arguments = ["refine", tmp_path / "photo.pfm", "-p", tmp_path / "logits.pfm", "-w", "depth"]
    run_program(programs / "deepguided", tmp_path / "m.dgm", *arguments, "-o", tmp_path / "out.pfm")

    picture = torch.from_numpy(rgb).permute(2, 0, 1)[None]
    with torch.no_grad():
        expected = layer(picture.flip(1) if task == "segmentation" else picture, torch.from_numpy(logits)[None, None])
        if task == "saliency":
            plain = GuidedRefinement(1, 8, hidden=1)
            plain.guided_map_conv1.bias.zero_()
            expected = plain(picture, expected.sigmoid()).clamp(0, 1)
    np.testing.assert_allclose(cv2.imread(str(tmp_path / "out.pfm"), -1), expected[0, 0], atol=1e-3)
