"""How each shipped operator is made from a folder of finished photos."""

import shlex
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from . import variations
from .learn_operator import Settings
from .pictures import Picture, list_pictures, read_picture, write_picture


@dataclass(frozen=True)
class Recipe:
    description: str
    side: int  # the short side of the training pictures. The look of an operator that depends on scale is that at 1024
    views: int  # of each photo; three times as many of one that need not be enlarged to 1024
    settings: Settings
    hazy_views: int = 0  # how many of the views are seen through haze


RECIPES = {
    "l0_smooth": Recipe(
        "L0 smoothing: flattens texture and keeps strong edges", 1024, 2, Settings(steps=22000, spread=True)
    ),
    "detail": Recipe("Multiscale detail enhancement", 1024, 1, Settings(steps=30000, jpeg=True)),
    # The exact operator's pyramid is anchored at the top left, so a turned pair would be a wrong one.
    "style": Recipe(
        "Black and white with strong local contrast", 1024, 3, Settings(steps=70000, pace=0.5, turns=False)
    ),
    "dehaze": Recipe("Non-local dehazing", 384, 10, Settings(steps=70000, pace=0.5), hazy_views=4),
    # With pairs no larger than the thumbnail, or compressed inputs, it would learn to smear fine texture.
    "retouch": Recipe(
        "Corrects exposure, white balance, contrast and saturation", 512, 6, Settings(steps=12000, pace=0.5)
    ),
}


def _view(photo: Picture, name: str, index: int, recipe: Recipe, retouch: bool) -> tuple[Picture, Picture | None]:
    """A picture to give the operator, and for `retouch` the finished photo that it should give back."""
    random = np.random.default_rng([zlib.crc32(name.encode()), index])
    framed = variations.draw_framing(photo, recipe.side, random)
    kind = random.random()
    if kind < 0.01:  # a blank frame, from black to white
        photo = np.full_like(photo, np.clip(random.uniform(-0.5, 1.5), 0, 1))
    elif kind < 0.03:
        photo = np.repeat(photo.mean(2, keepdims=True), 3, 2)
    elif recipe.views - recipe.hazy_views <= index < recipe.views:
        photo = variations.add_haze(photo, random)
    given = framed(photo if kind < 0.25 else variations.spoil(photo, random))
    if retouch:
        return given, framed(photo)
    return given if kind < 0.25 else variations.add_grain(given, random), None


def write_views(name: str, photos: Path, inputs: Path, targets: Path) -> None:
    """Fills `inputs`, and for `retouch` `targets` too."""
    recipe = RECIPES[name]
    for path in tqdm(list_pictures(photos), "Making views"):
        scene, photo = path.relative_to(photos).with_suffix("").as_posix(), read_picture(path)
        for index in range(recipe.views * (3 if min(photo.shape[:2]) >= recipe.side >= 1024 else 1)):
            file = f"{scene}@{index}.png"
            if not (inputs / file).exists():
                given, finished = _view(photo, scene, index, recipe, name == "retouch")
                if finished is not None:
                    write_picture(targets / file, finished)
                write_picture(inputs / file, given)


def target_command(name: str, tool: Path, style_reference: Path | None) -> str:
    options = {
        "style": ["--reference", str(style_reference)],
        # Small pictures make pairs six times as fast. With the smoothness in proportion, the look is that at 1024.
        "dehaze": ["--smoothness", str(0.1 * RECIPES["dehaze"].side / 1024)],
    }
    return shlex.join([str(tool), name, "{input}", "{output}", *options.get(name, [])])
