import hashlib
import shutil
from dataclasses import replace
from types import SimpleNamespace

import gguf
import numpy as np
import pytest
from servers import serving

from orbi.contracts.errors import OrbiError
from orbi.models import q4_k
from orbi.models.catalogue import Model, Source
from orbi.models.store import ModelStore

WEIGHTS = bytes(range(256)) * 1000
SOURCE = Source("deep/weights.bin", len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest())
MODEL = Model("tiny", "brain", "MIT", "maker/tiny", (SOURCE,), size=1000)


class Hub:
    def __init__(self):
        self.ranges = []
        self.body = WEIGHTS
        self.break_after = None
        self.honours_ranges = True

    def __call__(self, request):
        assert request.path == "/maker/tiny/resolve/main/deep/weights.bin"
        self.ranges.append(request.headers["Range"])
        start = int(self.ranges[-1][6:-1]) if self.ranges[-1] and self.honours_ranges else 0
        body = self.body[start:]
        return 206 if start else 200, {"Content-Length": len(body)}, body[: self.break_after]


@pytest.fixture
def hub():
    return Hub()


@pytest.fixture
def store(hub, tmp_path):
    with serving(hub) as url:
        yield ModelStore(tmp_path / "models", url)


def fetch(store, model=MODEL):
    progress = []
    store.fetch([model], progress.append)
    return progress


def files(store):
    return [p.relative_to(store.folder).as_posix() for p in store.folder.glob("[!.]*/**/*")]


def test_a_model_is_fetched_once_with_progress_and_can_be_removed(store, hub):
    assert fetch(store)[-1].fraction == 1
    assert fetch(store) == []
    assert (hub.ranges, files(store)) == ([None], ["tiny/weights.bin"])
    store.remove(MODEL)
    assert files(store) == []


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_broken_download_resumes(store, hub, honours_ranges):
    hub.break_after, hub.honours_ranges = 100_000, honours_ranges
    with pytest.raises(OrbiError, match="resumes"):
        fetch(store)
    assert not store.has(MODEL)
    hub.break_after = None
    fetch(store)
    assert hub.ranges == [None, "bytes=100000-"]
    assert (store.path(MODEL) / "weights.bin").read_bytes() == WEIGHTS


def test_a_damaged_download_is_thrown_away(store, hub):
    hub.body = WEIGHTS[::-1]
    with pytest.raises(OrbiError, match="checksum"):
        fetch(store)
    hub.body = WEIGHTS
    fetch(store)
    assert store.has(MODEL)


def test_a_broken_conversion_restarts_without_downloading_and_keeps_no_original(
    store, hub, monkeypatch
):
    def convert(originals, target, report):
        (target / names.pop()).write_bytes((originals / "weights.bin").read_bytes()[:10])
        if names:
            raise KeyboardInterrupt

    names = ["whole.gguf", "half.gguf"]
    monkeypatch.setattr(q4_k, "convert", convert, raising=False)
    model = replace(MODEL, converter="orbi.models.q4_k:convert")
    with pytest.raises(KeyboardInterrupt):
        fetch(store, model)
    assert not store.has(model)
    fetch(store, model)
    assert (hub.ranges, files(store)) == ([None], ["tiny/whole.gguf"])


def test_too_little_disk_is_refused_before_any_download(store, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=len(WEIGHTS)))
    with pytest.raises(OrbiError, match=r"is free.*ORBI_CACHE"):
        fetch(store)
    assert hub.ranges == []


def test_q4_k_reads_back_through_gguf_closer_than_q4_0():
    weights = np.random.default_rng(1).normal(0, 0.1, (8, 512)).astype(np.float32)
    weights[0], weights[1, :32] = 0, 0.05
    kinds = gguf.GGMLQuantizationType
    ours = gguf.dequantize(q4_k.quantise(weights), kinds.Q4_K)
    theirs = gguf.dequantize(gguf.quantize(weights, kinds.Q4_0), kinds.Q4_0)
    assert np.std(ours - weights) < 0.9 * np.std(theirs - weights)
