"""The sample-invariant loss (MISL, Eq. 12 and 13)."""

from pydantic import PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn import functional

from graphtext import ops
from graphtext.core.registry import register
from graphtext.nn.losses.objective import Loss, Step


@register("loss", "sample_invariant")
class SampleInvariant(Loss):
    """Maximises the mutual information between a text and its augmented copy.

    With the discriminator T(a, b) = scale cos(W a, W b), the Jensen-Shannon estimate is
    I = mean_i log sigmoid(T(z_i, z'_i)) + mean_{i != j} log(1 - sigmoid(T(z_i, z'_j))).
    T is symmetric and all pairs are used, so Eq. 13's two directions are equal, and L = -2 I.
    """

    needs_augmented = True

    def __init__(self, in_width: int, width: PositiveInt = 128, scale: PositiveFloat = 5.0) -> None:
        super().__init__()
        self.project, self.scale = ops.Linear(in_width, width, bias=False), scale

    def forward(self, step: Step) -> Tensor:
        z, copies = (functional.normalize(self.project(x)) for x in (step.vectors, step.augmented))
        scores = ops.linear(self.scale * z, copies)
        same = self.scale * (z * copies).sum(dim=1)
        different = functional.softplus(scores).sum() - functional.softplus(same).sum()
        return 2 * (functional.softplus(-same).mean() + different / max(1, len(z) * (len(z) - 1)))
