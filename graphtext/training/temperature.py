"""The factor that makes logits of a head's scores, by held-out likelihood."""

from scipy.optimize import minimize_scalar
from torch import Tensor

from graphtext.training.target import Target


def smoothed_losses(target: Target, logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Smooth labels by one text's worth, or a few that are all right would give certainty."""
    return weights * target.losses(logits, labels, 1 / (weights.sum().item() + 1))


def inverse_temperature(
    target: Target, scores: Tensor, labels: Tensor, weights: Tensor, offsets: Tensor | float = 0.0
) -> float:
    """Maximise the likelihood of `factor * scores + offsets`."""
    spread = max(scores.std(dim=1).mean().item(), 1e-6)

    def loss(logit_spread: float) -> float:
        logits = logit_spread / spread * scores + offsets
        return smoothed_losses(target, logits, labels, weights).sum().item()

    best = minimize_scalar(loss, bounds=(0.2, 12), method="bounded", options={"xatol": 0.02})
    return float(best.x) / spread
