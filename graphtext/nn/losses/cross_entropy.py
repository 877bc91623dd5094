"""Cross-entropy."""

from typing import Annotated

from pydantic import Field
from torch import Tensor
from torch.nn import functional

from graphtext.core.registry import register
from graphtext.nn.losses.objective import Loss, Step


@register("loss", "cross_entropy")
class CrossEntropy(Loss):
    """Cross-entropy, with the share `smoothing` of each label spread over all classes."""

    supervised = True

    def __init__(self, smoothing: Annotated[float, Field(ge=0, lt=1)] = 0.0) -> None:
        super().__init__()
        self.smoothing = smoothing

    def forward(self, step: Step) -> Tensor:
        return functional.cross_entropy(step.logits, step.labels, label_smoothing=self.smoothing)
