import numpy as np


def psnr(a, b):
    return -10 * np.log10(max(np.mean((np.float64(a) - b) ** 2), 1e-12))
