import os
import subprocess
import sys

import numpy as np
import pytest
from deepguided_train import optimiser, recipes
from deepguided_train.__main__ import main
from deepguided_train.export_check import run_in_library
from deepguided_train.learn_operator import Settings
from deepguided_train.pairs import Pair, held_out_names
from deepguided_train.pictures import write_picture
from helpers import psnr


def warm(picture):
    return picture * np.float32([0.9, 0.7, 0.5]) + 0.1


@pytest.fixture
def learn(tmp_path, scene, programs):
    """Makes pairs in tmp_path, and gives the command's arguments up to the choice of targets."""
    for i in range(8):
        write_picture(tmp_path / f"before/café {i}.PNG", scene(i))
        write_picture(tmp_path / f"after/café {i}.tiff", warm(scene(i)))
    (tmp_path / "before/notes.txt").write_text("not a picture")
    (tmp_path / "before/._café 0.PNG").write_text("macOS's leftovers")
    return ["learn", f"--inputs={tmp_path}/before", f"--output={tmp_path}/m.dgm", f"--programs={programs}"]


@pytest.mark.parametrize("architecture", ["bands", "table1"])
def test_learns_an_operator_that_the_library_runs(learn, tmp_path, scene, programs, architecture):
    assert main([*learn, f"--targets={tmp_path}/after", "--steps=150", f"--architecture={architecture}"]) == 0
    unseen = scene(100, 150, 110)
    result = run_in_library(programs / "deepguided", tmp_path / "m.dgm", unseen)
    assert psnr(result, warm(unseen)) > psnr(unseen, warm(unseen)) + 6


def test_command_makes_the_targets(learn, tmp_path, programs):
    assert main([*learn, f"--command={programs}/deepguided_operator l0_smooth {{input}} {{output}}", "--steps=3"]) == 0
    assert len(list(tmp_path.glob("m.dgm.work/targets-*/*.png"))) == 8


def replace_keeping_time(path, image):
    """As `mv` or `unzip` does with an older file."""
    status = path.stat()
    write_picture(path, image)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_replaced_input_gets_a_new_target_and_a_new_run(learn, tmp_path, scene, capsys):
    arguments = [*learn, "--command=cp {input} {output}", "--steps=3"]
    assert main(arguments) == 0
    replace_keeping_time(tmp_path / "before/café 1.PNG", scene(50))
    assert main(arguments) == 0
    assert "Resuming" not in capsys.readouterr().out
    (target,) = tmp_path.glob("m.dgm.work/targets-*/café 1.png")
    assert target.read_bytes() == (tmp_path / "before/café 1.PNG").read_bytes()


def test_failing_command_is_named(learn, capsys):
    assert main([*learn, "--command=false {input} {output}"]) == 1
    assert "café 3.PNG: the command failed with status 1" in capsys.readouterr().err


def test_work_folder_among_the_pictures_is_refused(learn, tmp_path, capsys):
    assert main([*learn, "--command=cp {input} {output}", f"--work={tmp_path}/before/work"]) == 1
    assert "--work" in capsys.readouterr().err


def test_every_bad_file_is_named_before_training(learn, tmp_path, scene, capsys):
    write_picture(tmp_path / "before/lonely.png", scene(0))
    write_picture(tmp_path / "after/orphan.png", scene(0))
    write_picture(tmp_path / "after/café 1.tiff", scene(0, 50, 60))
    (tmp_path / "after/café 2.tiff").write_bytes(b"")
    write_picture(tmp_path / "before/cut.jpg", scene(0))
    write_picture(tmp_path / "after/cut.jpg", scene(0))
    os.truncate(tmp_path / "after/cut.jpg", (tmp_path / "after/cut.jpg").stat().st_size // 2)
    assert main([*learn, f"--targets={tmp_path}/after"]) == 1
    message = capsys.readouterr().err
    for fault in [
        "lonely.png: has no target",
        "orphan.png: has no input",
        "1.tiff: is 60x50",
        "2.tiff: not",
        "cut.jpg",
    ]:
        assert fault in message
    assert "Training" not in message


def test_resumed_run_ends_as_an_unbroken_one(learn, tmp_path, monkeypatch, capsys):
    arguments = [*learn, f"--targets={tmp_path}/after", "--steps=20"]
    assert main([*arguments, f"--work={tmp_path}/unbroken"]) == 0
    unbroken = (tmp_path / "m.dgm").read_bytes()

    step, steps = optimiser.Optimiser.step, iter(range(1000))

    def interrupted(self, rate):
        if next(steps) == 12:
            raise KeyboardInterrupt
        step(self, rate)

    monkeypatch.setattr(optimiser.Optimiser, "step", interrupted)
    assert main(arguments) == 130
    assert main(arguments) == 0
    assert "Resuming at step 12" in capsys.readouterr().out
    assert (tmp_path / "m.dgm").read_bytes() == unbroken


def test_two_processes_under_torchrun(learn, tmp_path, scene, programs):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    loopback = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    arguments = [*learn, f"--targets={tmp_path}/after", "--steps=60", "--device=cpu"]
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run(
        [*torchrun, *loopback, "-m", "deepguided_train", *arguments], check=True, timeout=300, env=environment
    )
    unseen = scene(100)
    result = run_in_library(programs / "deepguided", tmp_path / "m.dgm", unseen)
    assert psnr(result, warm(unseen)) > psnr(unseen, warm(unseen)) + 6


@pytest.mark.parametrize("name", ["style", "retouch"])
def test_recipe_runs(tmp_path, scene, programs, monkeypatch, name):
    monkeypatch.setitem(recipes.RECIPES, name, recipes.Recipe("A test", 200, 2, Settings(steps=3)))
    for i in range(2):
        write_picture(tmp_path / f"photos/{i}.png", scene(i))
    paths = [f"--photos={tmp_path}/photos", f"--style-reference={tmp_path}/photos/0.png", f"--output={tmp_path}/m.dgm"]
    assert main(["recipe", name, *paths, f"--programs={programs}"]) == 0
    result = run_in_library(programs / "deepguided", tmp_path / "m.dgm", scene(5))
    assert np.diff(result, axis=2).any() == (name == "retouch")  # grey targets give an exactly grey model


def test_recipe_follows_replaced_photos(tmp_path, scene, programs, monkeypatch):
    monkeypatch.setitem(recipes.RECIPES, "retouch", recipes.Recipe("A test", 200, 2, Settings(steps=3)))
    arguments = ["recipe", "retouch", f"--photos={tmp_path}/photos", f"--programs={programs}"]
    for i in range(2):
        write_picture(tmp_path / f"photos/{i}.png", scene(i))
    assert main([*arguments, f"--output={tmp_path}/m.dgm"]) == 0
    for i in range(2):
        replace_keeping_time(tmp_path / f"photos/{i}.png", scene(50 + i))
    for name in "m", "fresh":
        assert main([*arguments, f"--output={tmp_path}/{name}.dgm"]) == 0
    assert (tmp_path / "m.dgm").read_bytes() == (tmp_path / "fresh.dgm").read_bytes()


def test_views_of_one_scene_are_held_out_together():
    pairs = [Pair(f"{scene}@{view}", None, None) for scene in range(20) for view in range(3)]
    held = held_out_names(pairs, 0.1)
    assert len(held) == 6
    assert len({name.split("@")[0] for name in held}) == 2
