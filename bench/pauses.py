"""Puts a pause of 300 to 900 ms between two words in the middle of a sentence."""

import random

import numpy as np
from common import SETTINGS, WHISPER, Clip, levels
from faster_whisper import WhisperModel

from orbi.contracts.audio import HEARING_RATE

LONGEST_SECONDS = 5


def with_pauses(spoken: list[Clip], count: int) -> list[Clip]:
    chance, paused = random.Random(0), []
    model = WhisperModel(str(WHISPER), "cpu", cpu_threads=SETTINGS.threads)
    usable = [
        c
        for c in spoken
        if len(c.text.split()) >= 4 and len(c.audio) < LONGEST_SECONDS * HEARING_RATE
    ]
    for clip in chance.sample(usable, min(count, len(usable))):
        segments, _ = model.transcribe(clip.audio, "en", beam_size=1, word_timestamps=True)
        words = [word for segment in segments for word in segment.words]
        places = [word.end for word in words[1:-1] if word.word[-1] not in ".?!"]
        if places:
            cut = int(chance.choice(places) * HEARING_RATE)
            length = int(chance.uniform(0.3, 0.9) * HEARING_RATE)
            hush = np.random.default_rng(0).normal(0, np.percentile(levels(clip.audio), 5), length)
            audio = np.concatenate([clip.audio[:cut], hush, clip.audio[cut:]], dtype=np.float32)
            paused.append(Clip(f"{clip.name}+{1000 * length // HEARING_RATE}ms", audio, clip.text))
    return paused
