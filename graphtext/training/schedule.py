"""Learning-rate schedules."""

import math
from typing import Literal

Schedule = Literal["constant", "one_cycle"]

WARM_UP = 0.15


def rate(schedule: Schedule, done: float) -> float:
    """The share of the peak learning rate, when the share `done` of the training is over.

    One cycle rises along a line during the warm-up, then falls to zero along a cosine.
    """
    if schedule == "constant":
        return 1.0
    if done < WARM_UP:
        return done / WARM_UP
    return (1 + math.cos(math.pi * (done - WARM_UP) / (1 - WARM_UP))) / 2
