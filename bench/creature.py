"""Motion and sound during real turns, cues against their words, and each persona's voice."""

import argparse
import asyncio
import json
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import httpx
import jiwer
import numpy as np
import soxr
from common import SETTINGS, STEP, VOICE, WHISPER, clips, levels, percentile, voiced_span
from gap import AUDIBLE, MS_PER_STEP, report, running, take_turn
from websockets.sync.client import connect
from whisper_normalizer.english import EnglishTextNormalizer
from wires import Wired

from orbi.contracts.audio import HEARING_RATE, SPEAKING_RATE, Samples, silence
from orbi.contracts.persona import Persona
from orbi.contracts.speech import Chunk
from orbi.hearing.whisper import WhisperEars
from orbi.personas.loader import SHIPPED, load_persona
from orbi.speech.piper import Piper
from orbi.stage.effects import EffectChain, soft_clip

FRAME = SPEAKING_RATE * 16 // 1000
CUES = 12


def timekeeping(folders: list[Path], count: int, persona: str) -> None:
    spoken = [clip for clip in clips(*folders) if voiced_span(clip.audio)]
    with running("orbi", ["--persona", persona]) as orbi:

        def vitals() -> dict[str, int]:
            return httpx.get(f"{orbi.console}/api/vitals", trust_env=False).json()

        before = vitals()
        turns = [take_turn(orbi, clip) for clip in islice(cycle(spoken), count)]
        report("all", turns)
        report("the last ten", turns[-10:])
        ticks, late, underruns = (after - before[name] for name, after in vitals().items())
    print(f"motion ticks within 5 ms: {1 - late / ticks:.2%} of {ticks}; underruns: {underruns}")


def _cue_offset_ms(orbi: Wired) -> int:
    """Return how long before the first sound of its word a cue starts."""
    start = orbi.position
    url = f"{orbi.console.replace('http', 'ws')}/api/live"
    with connect(url, origin=orbi.console, max_queue=None, proxy=None) as live:
        live.send(json.dumps({"do": "say", "text": "Go."}))
    orbi.lines_until('"cue"', 10)
    cued = orbi.position - start
    orbi.lines_until('"turn"', 10)
    time.sleep(0.3)
    sound = np.flatnonzero(levels(orbi.since(start)[1]) > AUDIBLE)
    return int(sound[np.diff(sound).argmax() + 1] - cued / STEP) * MS_PER_STEP


def cue_timing() -> None:
    with tempfile.TemporaryDirectory() as folder:
        script, persona = Path(folder, "steps.toml"), Path(folder, "quiet.toml")
        script.write_text('[[steps]]\nsay = "Look. [pause 0.3] [happy] Apples!"\n' * CUES)
        persona.write_text('name = "Quiet"\nprompt = "No chords."')
        with running("orbi", ["--persona", str(persona), f"--brain=scripted:{script}"]) as orbi:
            offsets = [_cue_offset_ms(orbi) for _ in range(CUES)]
    print(
        f"word less cue, ms: median {percentile(offsets, 50)}, {min(offsets)} to {max(offsets)}",
        flush=True,
    )


def _voiced(persona: Persona, audio: Samples) -> Samples:
    chain, padded = EffectChain(persona.effects), np.concatenate([audio, silence(4 * FRAME)])
    frames = np.split(padded, range(FRAME, len(padded), FRAME))
    return np.concatenate([soft_clip(chain.process(frame)) for frame in frames])


def voices(folders: list[Path]) -> None:
    normal, ears = EnglishTextNormalizer(), WhisperEars(WHISPER, SETTINGS.threads)
    piper = Piper(VOICE, SETTINGS.threads)
    texts = [clip.text.capitalize() for clip in clips(*folders)]
    plain = [asyncio.run(piper.speak(Chunk(text, "sentence"))) for text in texts]
    for path in sorted(SHIPPED.glob("*.toml")):
        persona, start = load_persona(str(path), SHIPPED), time.perf_counter()
        voiced = [_voiced(persona, audio) for audio in plain]
        frame_ms = 1000 * (time.perf_counter() - start) * FRAME / sum(map(len, voiced))
        lags = [
            1000 * int(np.argmax(abs(new) > 0.02) - np.argmax(abs(old) > 0.02)) / SPEAKING_RATE
            for old, new in zip(plain, voiced, strict=True)
        ]
        heard = [
            normal(asyncio.run(ears.transcribe(soxr.resample(audio, SPEAKING_RATE, HEARING_RATE))))
            for audio in voiced
        ]
        errors = jiwer.wer(list(map(normal, texts)), heard)
        print(
            f"{path.stem}: word errors {errors:.1%}; first sound "
            f"later by {percentile(lags, 50)} ms (95th {percentile(lags, 95)}), "
            f"plus {frame_ms:.2f} ms of work a frame",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--talk", type=Path, nargs="+", help="clips to hold a conversation with")
    parser.add_argument("--turns", type=int, default=50)
    parser.add_argument("--persona", default="orbi")
    parser.add_argument("--cues", action="store_true")
    parser.add_argument("--read", type=Path, nargs="+", help="clips whose text each voice reads")
    args = parser.parse_args()
    if args.read:
        voices(args.read)
    if args.cues:
        cue_timing()
    if args.talk:
        timekeeping(args.talk, args.turns, args.persona)


if __name__ == "__main__":
    main()
