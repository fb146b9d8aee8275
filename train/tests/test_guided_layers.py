import torch
from deepguided_train.guided_layers import GuidedUpsampling, window_mean


def test_window_is_cut_at_the_border():
    planes = torch.rand(1, 2, 5, 7, dtype=torch.float64)
    means = window_mean(planes, 3)
    for y in range(5):
        for x in range(7):
            window = planes[:, :, max(0, y - 3) : y + 4, max(0, x - 3) : x + 4]
            torch.testing.assert_close(means[:, :, y, x], window.mean((2, 3)))


def test_linear_relation_is_carried_to_full_size():
    small, large = torch.rand(1, 3, 8, 8), torch.rand(1, 3, 30, 41)
    torch.testing.assert_close(GuidedUpsampling()(small, 0.5 * small + 0.1, large), 0.5 * large + 0.1)


def test_gradients_match_finite_differences():
    inputs = [torch.rand(1, 2, *size, dtype=torch.float64, requires_grad=True) for size in [(4, 5), (4, 5), (7, 9)]]
    assert torch.autograd.gradcheck(GuidedUpsampling(1, 1e-2), inputs)
