"""Times the color guided filter in PyTorch operations on a GPU, at deepguided_gpu_bench's largest size."""

import statistics

import torch
from torch import Tensor
from torch.nn import functional


def guided_filter(picture: Tensor, radius: int, eps: float) -> Tensor:
    """H x W x 3 bytes under their own guidance."""

    def mean(planes: Tensor) -> Tensor:
        side, flat = 2 * radius + 1, functional.pad(planes.flatten(0, -3)[None], [radius] * 4, mode="reflect")
        return functional.avg_pool2d(functional.avg_pool2d(flat, (1, side), 1), (side, 1), 1).view(planes.shape)

    guide = picture.permute(2, 0, 1).float()
    centre = mean(guide)
    covariance = mean(guide[:, None] * guide) - centre[:, None] * centre
    a, b, c = covariance + eps * torch.eye(3, device=guide.device)[..., None, None]
    adjugate = torch.stack([torch.linalg.cross(u, v, dim=0) for u, v in ((b, c), (c, a), (a, b))])
    slopes = (adjugate[None] * covariance[:, None]).sum(2) / (a * adjugate[0]).sum(0)
    result = (mean(slopes) * guide).sum(1) + mean(centre - (slopes * centre).sum(1))
    return result.round().clamp(0, 255).byte().permute(1, 2, 0).contiguous()


def main() -> None:
    picture = torch.randint(256, (2160, 3840, 3), dtype=torch.uint8, device="cuda")
    times = []
    for _ in range(22):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        guided_filter(picture, 8, 650)
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    print(f"The guided filter in PyTorch operations, r = 8, 3840x2160, resident: {statistics.median(times[1:]):.3f} ms")


if __name__ == "__main__":
    main()
