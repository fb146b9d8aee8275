"""Content hashes, which decide whether a checkpoint or a generated file is still valid.

Modification times are not used: moving or unpacking a file keeps an old time, and copying a dataset changes them all.
"""

import hashlib
from pathlib import Path


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_images(directory: Path, paths: list[Path]) -> str:
    """Hashes the contents of `paths` and their names relative to `directory`."""
    entries = [(path.relative_to(directory).as_posix(), hash_file(path)) for path in paths]
    return hashlib.sha256(repr(entries).encode()).hexdigest()
