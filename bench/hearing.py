"""Word errors, turns caused by noise, and the wake phrase, through Orbi's own audio path."""

import argparse
import asyncio
from pathlib import Path

import jiwer
import numpy as np
from common import SETTINGS, WHISPER, Clip, clips
from faster_whisper import WhisperModel
from pywebrtc_audio import EchoCanceller
from whisper_normalizer.english import EnglishTextNormalizer

from orbi.contracts.audio import HEARING_RATE, Samples, silence
from orbi.contracts.stage import Pause, SpeechAudio
from orbi.hearing.endpoint import UNFINISHED
from orbi.hearing.transcript import Transcript
from orbi.hearing.wake import mentions
from orbi.hearing.whisper import WhisperEars
from orbi.stage.audio_in import AudioIn
from orbi.stage.silero import SileroDetector

BLOCK = HEARING_RATE // 50


async def _turns(ears: WhisperEars, audio: Samples, ending_seconds: float) -> list[str]:
    audio_in, transcript = AudioIn(SileroDetector(), EchoCanceller()), Transcript(ears)
    padded = np.concatenate([silence(HEARING_RATE // 2), audio, silence(2 * HEARING_RATE)])
    texts, quiet = [], 0.0
    for start in range(0, len(padded), BLOCK):
        for message in audio_in.feed(padded[start : start + BLOCK], robot_speaks=False):
            if isinstance(message, SpeechAudio):
                transcript.add(message.pcm, message.probability)
            elif isinstance(message, Pause):
                transcript.pause()
                quiet = message.silence_seconds
        quiet += BLOCK / HEARING_RATE
        if transcript.seconds and not audio_in.hears_voice and quiet >= ending_seconds:
            texts.append(await transcript.words())
            transcript.clear()
    return [text for text in texts if text]


def heard(ears: WhisperEars, clip: Clip, ending_seconds: float) -> list[str]:
    """Return the words of each turn, taking that much silence to end one."""
    return asyncio.run(_turns(ears, clip.audio, ending_seconds))


def word_errors(speech: list[Clip], baseline: bool) -> None:
    normal, ears = EnglishTextNormalizer(), WhisperEars(WHISPER, SETTINGS.threads)
    results = {"Orbi": [" ".join(heard(ears, clip, UNFINISHED.least)) for clip in speech]}
    if baseline:
        model = WhisperModel(str(WHISPER), "cpu", cpu_threads=SETTINGS.threads)
        results["faster-whisper's defaults"] = [
            "".join(segment.text for segment in model.transcribe(clip.audio)[0]) for clip in speech
        ]
    for name, texts in results.items():
        rate = jiwer.wer([normal(clip.text) for clip in speech], [normal(text) for text in texts])
        print(f"word errors, {name}: {rate:.1%} in {len(speech)} clips", flush=True)


def noise_turns(noises: list[Clip]) -> None:
    ears = WhisperEars(WHISPER, SETTINGS.threads)
    turns = [(clip.name, text) for clip in noises for text in heard(ears, clip, 0.4)]
    print(f"turns caused by {len(noises)} noises: {len(turns)} {turns}", flush=True)


def wakes(phrase: str, spoken: list[Clip], other: list[Clip]) -> None:
    ears = WhisperEars(WHISPER, SETTINGS.threads, hint=phrase)
    texts = [heard(ears, clip, 0.4) for clip in spoken]
    missed = [said for said in texts if not any(mentions(text, phrase) for text in said)]
    print(f"wake phrase found: {len(spoken) - len(missed)} of {len(spoken)}; missed {missed}")
    false = [text for clip in other for text in heard(ears, clip, 0.4) if mentions(text, phrase)]
    minutes = sum(len(clip.audio) for clip in other) / HEARING_RATE / 60
    print(f"false wakes in {minutes:.1f} minutes: {len(false)} {false}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("speech", "noise", "wake", "not-wake"):
        parser.add_argument(f"--{name}", type=Path, nargs="+", default=[], metavar="FOLDER")
    parser.add_argument("--phrase", default="Jarvis", help="what the --wake clips say")
    parser.add_argument("--no-baseline", action="store_true")
    args = parser.parse_args()
    if args.speech:
        word_errors(clips(*args.speech), not args.no_baseline)
    if args.noise:
        noise_turns(clips(*args.noise))
    if args.wake:
        wakes(args.phrase, clips(*args.wake), clips(*args.not_wake))


if __name__ == "__main__":
    main()
