"""Interruptions and self-interruptions, with the robot's echo made from measured rooms.

The real mixer, canceller and detector run on a simulated clock, so device buffers are not counted.
"""

import argparse
import asyncio
from pathlib import Path

import numpy as np
import soxr
from common import SETTINGS, VOICE, Clip, clips, levels, percentile, voiced_span
from pywebrtc_audio import EchoCanceller

from orbi.contracts.audio import HEARING_RATE, SPEAKING_RATE, Samples, from_pcm, silence, to_pcm
from orbi.contracts.persona import Effects
from orbi.contracts.speech import Chunk
from orbi.contracts.stage import Clause, SpeechStarted
from orbi.speech.piper import Piper
from orbi.stage.audio_in import AudioIn
from orbi.stage.mixer import Mixer
from orbi.stage.silero import SileroDetector

BLOCK = HEARING_RATE // 100
PLAYED_BLOCK = SPEAKING_RATE // 100
DELAY_SECONDS = 0.12
NOISE_LEVEL = 0.0005
OPENINGS = ("I think that", "Yesterday I heard that", "Did you know that", "No, wait,", "Well,")
ENDINGS = (
    "the bus stop is just around the corner from the old bakery.",
    "seven swans swam slowly past the house this morning.",
    "you should put the kettle on and tell me all about it.",
    "my wheels work far better on wood than on a carpet.",
    "it may rain on Thursday, so take an umbrella with you.",
)


def loudness(audio: Samples) -> float:
    return float(np.percentile(levels(audio), 90))


class Room:
    """A robot whose microphone hears its own speaker through a room."""

    def __init__(self, response: Samples, voice: Samples, echo_decibels: float) -> None:
        self._mixer, self._audio_in = (
            Mixer(Effects(), {}),
            AudioIn(SileroDetector(), EchoCanceller()),
        )
        response = response[np.abs(response).argmax() :][:HEARING_RATE]
        gain = loudness(voice) / loudness(np.convolve(voice, response)[: len(voice)])
        delay = silence(int(DELAY_SECONDS * HEARING_RATE))
        self._response = np.concatenate([delay, response * gain * 10 ** (echo_decibels / 20)])
        self._random = np.random.default_rng(0)
        self._generation = 0

    def reply(self, pcm: bytes, person: Samples) -> tuple[int, float]:
        """Return how often a voice was heard, and the second at which the speaker fell silent."""
        self._mixer.add(Clause(self._generation, 0, "", pcm))
        voice = from_pcm(pcm)
        blocks = max(len(person) // BLOCK, len(voice) // PLAYED_BLOCK) + 80
        count = blocks * BLOCK
        others = np.pad(person, (0, count - len(person))) + self._random.normal(
            0, NOISE_LEVEL, count
        )
        heard = others + self._echo(voice, count)
        starts = last_sound = 0
        for number in range(blocks):
            self._audio_in.played(self._mixer.frame(PLAYED_BLOCK).samples)
            block = heard[number * BLOCK : (number + 1) * BLOCK].astype(np.float32)
            messages = self._audio_in.feed(block, self._mixer.sounding)
            last_sound = number + 1 if self._mixer.sounding else last_sound
            if SpeechStarted() in messages and not starts:
                self._mixer.duck(True)
                heard = others + self._echo(voice[: (number + 2) * PLAYED_BLOCK], count)
            starts += SpeechStarted() in messages
        self._generation += 1
        self._mixer.stop(self._generation)
        self._mixer.duck(False)
        return starts, last_sound / 100

    def _echo(self, played: Samples, count: int) -> Samples:
        """Return the echo of what has been played, as far as `count` samples."""
        played = soxr.resample(played, SPEAKING_RATE, HEARING_RATE)
        size = 2 * max(count, len(self._response))
        return np.fft.irfft(np.fft.rfft(played, size) * np.fft.rfft(self._response, size))[:count]


def interruption(clip: Clip, level: float, at_seconds: float) -> Samples | None:
    span = voiced_span(clip.audio)
    if span is None:
        return None
    speech = clip.audio[span[0] : span[1]][: 2 * HEARING_RATE]
    return np.concatenate(
        [silence(int(at_seconds * HEARING_RATE)), speech * level / loudness(speech)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=Path, required=True, help="impulse responses")
    parser.add_argument("--speech", type=Path, nargs="+", required=True, help="to interrupt with")
    parser.add_argument("--echo", type=float, default=-10, help="decibels against either voice")
    args = parser.parse_args()
    piper = Piper(VOICE, SETTINGS.threads)
    texts = [f"{opening} {ending}" for opening in OPENINGS for ending in ENDINGS]
    replies = [asyncio.run(piper.speak(Chunk(text, "sentence"))) for text in texts]
    voice = soxr.resample(replies[0], SPEAKING_RATE, HEARING_RATE)
    people, responses = clips(*args.speech), clips(args.rooms)
    own, delays = 0, []
    for number, response in enumerate(responses):
        room = Room(response.audio, voice, args.echo)
        own += sum(room.reply(to_pcm(reply), silence(0))[0] > 0 for reply in replies)
        for index, clip in list(enumerate(people))[number :: len(responses)]:
            at = 0.6 + index % 8 * 0.15
            if (person := interruption(clip, loudness(voice), at)) is not None:
                _, silent_at = room.reply(to_pcm(replies[index % len(replies)]), person)
                delays.append(round(1000 * (silent_at - at)))
    print(f"self-interruptions in {len(replies) * len(responses)} replies: {own}")
    print(
        f"interruption to silence, {len(delays)} clips: median {percentile(delays, 50)} ms, "
        f"95th percentile {percentile(delays, 95)} ms; over 300 ms: {sum(d > 300 for d in delays)}"
    )


if __name__ == "__main__":
    main()
