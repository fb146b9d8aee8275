import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from deepguided_train.export_check import find_program


@pytest.fixture(scope="session")
def programs():
    return find_program("deepguided", Path(os.environ["DEEPGUIDED_PROGRAMS"])).parent


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("DEEPGUIDED_DATA"):
        pytest.skip("DEEPGUIDED_DATA does not name the data folder")
    return Path(os.environ["DEEPGUIDED_DATA"])


@pytest.fixture(scope="session")
def scene():
    """Makes an 8-bit picture of overlapping shapes on a gradient, with a little texture, as floats."""

    def make(seed, height=96, width=128):
        random = np.random.default_rng(seed)
        picture = cv2.resize(random.random((2, 2, 3), np.float32), (width, height))
        for _ in range(10):
            centre = int(random.integers(width)), int(random.integers(height))
            cv2.circle(picture, centre, int(random.uniform(0.05, 0.3) * height), random.random(3).tolist(), -1)
        picture = cv2.GaussianBlur(picture + random.normal(0, 0.03, picture.shape).astype(np.float32), (0, 0), 0.8)
        return np.rint(picture.clip(0, 1) * 255) / np.float32(255)

    return make
