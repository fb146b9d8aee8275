import os
import pickle

import numpy as np
import pytest
import torch
from deepguided_train.__main__ import main
from deepguided_train.export_check import run_in_library
from deepguided_train.paper_import import import_paper_model
from deepguided_train.paper_model import VARIANTS, PaperModel
from deepguided_train.pictures import InputError, read_picture
from helpers import psnr

TASKS = ["l0_smooth", "multi_scale_detail_manipulation", "style_transfer", "non_local_dehazing", "auto_ps"]


@pytest.mark.parametrize("stem", ["lr", "hr", "hr_ad", "conv_hr", "conv_hr_ad"])
@pytest.mark.parametrize("task", TASKS)
def test_published_checkpoint_gives_the_authors_result(data, programs, tmp_path, task, stem):
    folder = data / "published/dgf"
    assert main(["import", str(folder / task / f"{stem}_net_latest.pth"), "-o", str(tmp_path / "m.dgm")]) == 0
    result = run_in_library(programs / "deepguided", tmp_path / "m.dgm", read_picture(folder / "input.png"))
    expected = read_picture(folder / task / f"{stem}_expected.png")
    worst = round(255 * np.abs(result - expected).max())
    print(f"{psnr(result, expected):.1f} dB, worst {worst}")
    assert psnr(result, expected) >= 50
    assert worst <= 1  # single against double precision can tip a rounding


@pytest.mark.parametrize("zipped", [False, True])
def test_both_containers_load(tmp_path, zipped):
    model = PaperModel(VARIANTS["table1"])
    torch.save(model.state_dict(), tmp_path / "c.pth", _use_new_zipfile_serialization=zipped)
    loaded, variant = import_paper_model(tmp_path / "c.pth")
    assert variant == "table1"
    assert all(torch.equal(a, b) for a, b in zip(model.parameters(), loaded.parameters(), strict=True))


@pytest.mark.parametrize("zipped", [False, True])
def test_pickled_code_is_not_run(tmp_path, zipped):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    torch.save({"w": MakesFolder()}, tmp_path / "c.pth", _use_new_zipfile_serialization=zipped)
    with pytest.raises(InputError, match="mkdir"):
        import_paper_model(tmp_path / "c.pth")
    assert not (tmp_path / "made").exists()


def test_other_files_are_named(tmp_path):
    path = tmp_path / "c.pth"
    torch.save(PaperModel(VARIANTS["hr"]).state_dict(), path, _use_new_zipfile_serialization=False)
    for contents in [path.read_bytes()[:-100], b"", b"some text", pickle.dumps([1])]:
        path.write_bytes(contents)
        with pytest.raises(InputError, match=r"c\.pth: cannot be read"):
            import_paper_model(path)
    torch.save({"weight": torch.zeros(3)}, path)
    with pytest.raises(InputError, match="none of the paper's variants"):
        import_paper_model(path)
