"""The local voice."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soxr
from piper import PiperConfig, PiperVoice

from orbi.contracts.audio import SPEAKING_RATE, Samples, silence
from orbi.contracts.onnx import onnx_session
from orbi.contracts.speech import Chunk

PAUSE_SECONDS = {"sentence": 0.22, "clause": 0.1, "word": 0.0}
PEAK = 0.8
AUDIBLE_SHARE_OF_PEAK = 0.02
EDGE_SECONDS = 0.01


class Piper:
    def __init__(self, model: Path, threads: int) -> None:
        config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
        self._voice = PiperVoice(onnx_session(model, threads), config)
        self._worker = ThreadPoolExecutor(1, "voice")
        self._speak(Chunk("Ready.", "sentence"))

    async def speak(self, chunk: Chunk) -> Samples:
        return await asyncio.get_running_loop().run_in_executor(self._worker, self._speak, chunk)

    def _speak(self, chunk: Chunk) -> Samples:
        # A comma keeps the pitch up, as it is in the middle of a sentence.
        text = f"{chunk.text}," if chunk.ends == "word" else chunk.text
        pieces = [piece.audio_float_array for piece in self._voice.synthesize(text)]
        if not pieces:
            return silence(0)
        audio = soxr.resample(np.concatenate(pieces), self._voice.config.sample_rate, SPEAKING_RATE)
        audible = np.flatnonzero(np.abs(audio) >= AUDIBLE_SHARE_OF_PEAK * np.abs(audio).max())
        edge = int(EDGE_SECONDS * SPEAKING_RATE)
        audio = audio[max(0, audible[0] - edge) : audible[-1] + edge] * np.float32(PEAK)
        return np.concatenate([audio, silence(int(PAUSE_SECONDS[chunk.ends] * SPEAKING_RATE))])
