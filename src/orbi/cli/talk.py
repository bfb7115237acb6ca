"""`orbi talk`."""

from pathlib import Path

import av
import numpy as np
import soundfile

from orbi.bodies.tape import Tape
from orbi.cli.session import Session
from orbi.contracts.audio import HEARING_RATE, SPEAKING_RATE, Samples, silence
from orbi.contracts.errors import OrbiError

MOST_MINUTES = 60


def read_audio(path: Path) -> Samples:
    """Return any audio file's sound, as mono at the hearing rate."""
    resampler = av.AudioResampler("s16", "mono", HEARING_RATE)
    pieces = [silence(0)]
    try:
        with path.open("rb") as file, av.open(file, "r") as container:
            if (container.duration or 0) > MOST_MINUTES * 60 * av.time_base:
                raise OrbiError(f"{path} is longer than {MOST_MINUTES} minutes: split it.")
            for frame in (*container.decode(audio=0), None):
                pieces += (f.to_ndarray()[0] / np.float32(32768) for f in resampler.resample(frame))
    except (OSError, av.FFmpegError, IndexError) as error:
        reason = getattr(error, "strerror", None) or "it has no sound"
        raise OrbiError(
            f"Could not read {path} as audio ({reason}): give a WAV, FLAC, MP3, Ogg or M4A file."
        ) from None
    return np.concatenate(pieces)


def _check_writable(out: Path, inputs: list[Path]) -> None:
    if out.suffix.lower() not in (".wav", ".flac", ".ogg", ".mp3"):
        raise OrbiError(f"Cannot write {out}: end its name in .wav, .flac, .ogg or .mp3.")
    if not out.parent.is_dir():
        raise OrbiError(f"Cannot write {out}: create the folder {out.parent} first.")
    if out.exists() and any(map(out.samefile, inputs)):
        raise OrbiError(f"{out} is also an input: give --out another name.")


async def talk(session: Session, files: list[Path], out: Path | None) -> None:
    clips = [read_audio(path) for path in files]
    if out:
        _check_writable(out, files)
    tape = Tape(records=out is not None)
    async with session.robot(sound=tape) as robot:
        try:
            for clip in clips:
                await tape.speak(clip)
                await robot.conversation.idle()
                await tape.speak(silence(0))  # a person, too, would let the last word die away
                await robot.conversation.idle()  # a wake phrase shows only once it is transcribed
        finally:
            if out:
                with out.open("wb") as file:
                    soundfile.write(file, tape.recording, SPEAKING_RATE)
