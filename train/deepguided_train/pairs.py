"""Before and after pictures: matching them, making the missing ones, and naming what is wrong with them."""

import os
import shlex
import subprocess
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from .fingerprints import hash_file
from .pictures import InputError, Picture, list_pictures, read_picture


class Pair(NamedTuple):
    name: str  # the path within its folder, without the suffix
    before: Path
    after: Path

    def read(self) -> tuple[Picture, Picture]:
        before, after = read_picture(self.before), read_picture(self.after)
        if before.shape != after.shape:
            sizes = [f"{picture.shape[1]}x{picture.shape[0]}" for picture in (before, after)]
            raise InputError(f"{self.after}: is {sizes[1]}, but {self.before} is {sizes[0]}")
        return before, after


def refuse(faults: list[str]) -> None:
    if faults:
        raise InputError("\n  ".join([f"{len(faults)} fault(s) in the training pictures:", *faults]))


def _by_name(folder: Path, faults: list[str]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for path in list_pictures(folder):
        first = paths.setdefault(path.relative_to(folder).with_suffix("").as_posix(), path)
        if first != path:
            faults.append(f"{path}: has the same name as {first}")
    return paths


def match_pairs(inputs: Path, targets: Path, faults: list[str]) -> list[Pair]:
    """Pictures pair up by name, whatever their formats. Those that do not are added to `faults`."""
    before, after = _by_name(inputs, faults), _by_name(targets, faults)
    faults += [f"{path}: has no target in {targets}" for name, path in before.items() if name not in after]
    faults += [f"{path}: has no input in {inputs}" for name, path in after.items() if name not in before]
    return [Pair(name, path, after[name]) for name, path in before.items() if name in after]


def read_pairs(pairs: list[Pair], faults: list[str], quiet: bool = False) -> Iterator[tuple[Pair, Picture, Picture]]:
    """The sound pairs. The others are added to `faults`."""
    for pair in tqdm(pairs, "Reading pairs", disable=quiet):
        try:
            yield pair, *pair.read()
        except (InputError, OSError) as error:
            faults.append(str(error))


def held_out_names(pairs: list[Pair], share: float) -> set[str]:
    """The validation pairs. `photo@1` and `photo@2` are views of one scene, and so stay together."""
    scenes = sorted({pair.name.split("@")[0] for pair in pairs}, key=lambda scene: zlib.crc32(scene.encode()))
    if len(scenes) < 2:
        raise InputError(f"training needs pairs of at least 2 scenes, one being for validation; found {len(scenes)}")
    held = set(scenes[: min(max(1, round(share * len(scenes))), len(scenes) - 1)])
    return {pair.name for pair in pairs if pair.name.split("@")[0] in held}


def make_targets(inputs: Path, targets: Path, command: str, jobs: int | None) -> None:
    """Runs the command, without a shell, for each new or changed input. `targets` is the trainer's own directory."""
    if "{input}" not in command or "{output}" not in command:
        raise InputError(f"--command must hold {{input}} and {{output}}; got {command!r}")
    try:
        template = shlex.split(command)
    except ValueError as error:
        raise InputError(f"--command: {error}") from error
    faults: list[str] = []

    def make(name: str, source: Path) -> None:
        target = targets / f"{name}.png"
        hash_path, source_hash = targets / f"{name}.sha256", hash_file(source)
        if target.exists() and hash_path.exists() and hash_path.read_text() == source_hash:
            return
        hash_path.unlink(missing_ok=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}")
        words = [word.replace("{input}", str(source)).replace("{output}", str(partial)) for word in template]
        try:
            done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
        except OSError as error:
            raise InputError(f"--command: cannot run {words[0]}: {error.strerror}") from error
        if done.returncode == 0 and partial.exists():
            partial.replace(target)
            hash_path.write_text(source_hash)
        else:
            outcome = f"failed with status {done.returncode}" if done.returncode else "wrote no picture"
            faults.append(f"{source}: the command {outcome}: {done.stderr.strip()}")

    sources = _by_name(inputs, faults)
    for made in targets.rglob("*.png"):  # a target whose picture has gone would count as unpaired
        if made.relative_to(targets).with_suffix("").as_posix() not in sources:
            made.unlink()
    with ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
        list(tqdm(pool.map(make, sources, sources.values()), "Making targets", len(sources)))
    refuse(faults)
