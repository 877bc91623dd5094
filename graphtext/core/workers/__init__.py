"""Spread independent jobs over this process, local processes or a Ray cluster."""

from graphtext.core.workers.jobs import Failure, Job, Pool, Serial
from graphtext.core.workers.pools import Processes, choose_pool, worker_device

__all__ = ["Failure", "Job", "Pool", "Processes", "Serial", "choose_pool", "worker_device"]
