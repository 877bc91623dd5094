"""Keep computation safe across threads, and in a process that was forked, as under gunicorn."""

import os
import threading
from contextlib import AbstractContextManager

import torch

_lock = threading.RLock()
_forked = False


def exclusive() -> AbstractContextManager[bool]:
    """Let one thread compute at a time. Tokenisers and Numba's pool do not allow more."""
    return _lock


def was_forked() -> bool:
    """Say whether this process has inherited thread pools whose threads it does not have."""
    return _forked


def _after_fork() -> None:
    global _lock, _forked
    _lock, _forked = threading.RLock(), True
    torch.set_num_threads(1)  # OpenMP would wait for ever for the parent's threads.


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_after_fork)
