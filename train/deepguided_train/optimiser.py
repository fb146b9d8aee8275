"""The optimiser: orthogonalised momentum (Muon, Jordan et al. 2024) for hidden weights, and AdamW for the rest."""

import torch
from torch import Tensor, nn


def has_bfloat16(device: torch.device) -> bool:
    return torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()


class Optimiser:
    def __init__(self, model: nn.Module, weight_decay: float = 0.05) -> None:
        self.parameters = list(model.parameters())
        # Orthogonalising suits matrices with room on both sides, and not layers that start from zero.
        self.matrices = [p for p in self.parameters if p.dim() == 4 and min(p.shape[:2]) >= 16 and p.any()]
        others = [p for p in self.parameters if all(p is not matrix for matrix in self.matrices)]
        self.momenta = [torch.zeros_like(matrix.flatten(1)) for matrix in self.matrices]
        # At the weights' rate, biases soon outweigh the small activations of the coarse levels and switch them off.
        groups = [
            {"params": [p for p in others if p.dim() > 1 or p.numel() == 1], "share": 0.5},
            {"params": [p for p in others if p.dim() == 1 and p.numel() > 1], "share": 0.05},
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
        self.weight_decay = weight_decay

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Applies the gradients, then clears them."""
        nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
        for group in self.adam.param_groups:
            group["lr"] = rate * group["share"]
        self.adam.step()
        for matrix, momentum in zip(self.matrices, self.momenta, strict=True):
            assert matrix.grad is not None
            gradient = matrix.grad.flatten(1)
            update = _orthogonalise(gradient.lerp(momentum.lerp_(gradient, 0.07), 0.93))
            # The factor gives the update the size that AdamW's would have.
            matrix.mul_(1 - rate * self.weight_decay)
            matrix.sub_(update.reshape(matrix.shape), alpha=rate * 0.2 * max(update.shape) ** 0.5)
        for parameter in self.parameters:
            parameter.grad = None

    def state(self) -> dict[str, object]:
        return {"adam": self.adam.state_dict(), "momenta": self.momenta}

    def restore(self, state: dict) -> None:  # type: ignore[type-arg]
        self.adam.load_state_dict(state["adam"])
        for momentum, saved in zip(self.momenta, state["momenta"], strict=True):
            momentum.copy_(saved)


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Pushes every singular value towards 1 with a quintic Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    if has_bfloat16(matrix.device):
        matrix = matrix.bfloat16()
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix.float()
