"""These tests run the real models, which are fetched into the usual cache on first use."""

import asyncio

import pytest
import soundfile

from orbi.app.wiring import model_store
from orbi.config import load_settings
from orbi.contracts.audio import SPEAKING_RATE
from orbi.contracts.speech import Chunk
from orbi.models import catalogue


@pytest.fixture(scope="session")
def store():
    store = model_store(load_settings())
    store.fetch(catalogue.DEFAULTS, lambda _: None)
    return store


@pytest.fixture(scope="session")
def voice(store):
    import onnxruntime

    from orbi.speech.piper import Piper

    onnxruntime.set_seed(1)
    return Piper(store.path(catalogue.VOICE) / f"{catalogue.VOICE.name}.onnx", 2)


@pytest.fixture(scope="session")
def ears(store):
    from orbi.hearing.whisper import WhisperEars

    return WhisperEars(store.path(catalogue.EARS), 2)


@pytest.fixture
def spoken(voice, tmp_path):
    """Return a function that writes words to an audio file."""

    def spoken(text):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.wav"
        soundfile.write(path, asyncio.run(voice.speak(Chunk(text, "sentence"))), SPEAKING_RATE)
        return path

    return spoken
