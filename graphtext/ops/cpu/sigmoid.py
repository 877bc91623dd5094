"""A sigmoid that vectorises, which a call to libm's exp does not."""

from typing import Any

import numpy as np
from numpy import float32 as f32

from graphtext.ops.cpu.compiling import inline


@inline
def sigmoid(x: Any) -> Any:
    """For float32: exp(-x) = 2^n exp(r), with exp(r) by its series."""
    y = f32(80) if x > 80 else f32(-80) if x < -80 else x
    n = np.floor(f32(0.5) - y * f32(1.442695))
    r, one = -y - n * f32(0.6931472), f32(1)
    series = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = one + r * (one + r * (f32(1 / 2) + r * (f32(1 / 6) + r * series)))
    return one / (one + series * np.int32((np.int32(n) + 127) << 23).view(np.float32))
