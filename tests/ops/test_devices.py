import pytest
import torch

import graphtext
from graphtext import GraphtextError
from graphtext.model.fitting import Trainer
from graphtext.nn.encoders.gcn import GCN
from graphtext.ops import devices

import toy


@graphtext.register("encoder", "gcn_on_the_cpu")
class OnTheCpu(GCN):
    cpu_only = True


@pytest.fixture(autouse=True)
def one_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    devices._kernel_fault.cache_clear()
    yield
    devices._kernel_fault.cache_clear()


def test_a_part_that_needs_the_cpu_decides_the_default():
    recipe = toy.recipe("model.branches.linguistic.encoder=gcn_on_the_cpu")
    assert Trainer(recipe, None).device.type == "cpu"
    with pytest.raises(GraphtextError, match="gcn_on_the_cpu runs only on the CPU"):
        Trainer(recipe, "cuda")


def test_kernels_that_do_not_start_are_found_before_any_work(monkeypatch, caplog):
    monkeypatch.setattr(devices.ops, "spmm", None)
    assert devices.choose_device().type == "cpu"
    assert "Using the CPU: the CUDA kernels" in caplog.text
