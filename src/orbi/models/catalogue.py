"""The models that Orbi can fetch, each from its publisher's repository or a well-known export."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from orbi.contracts.errors import OrbiError

MB = 1_000_000


@dataclass(frozen=True)
class Source:
    """One file of a repository. Without a checksum, it cannot be resumed or verified."""

    path: str
    size: int
    sha256: str | None = None

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


@dataclass(frozen=True)
class Model:
    """What to download, and how to turn it into the files that Orbi runs."""

    name: str
    role: str
    licence: str
    repository: str
    sources: tuple[Source, ...]
    size: int
    """Bytes on disk once installed."""
    converter: str | None = None
    """`module:function`, called with the folder of originals and the folder to fill."""
    originals: Path | None = None
    """A user's own folder, which is converted in place of a download."""

    @property
    def download_size(self) -> int:
        return sum(source.size for source in self.sources)


BRAIN = Model(
    name="smollm2-1.7b",
    role="brain",
    licence="Apache-2.0",
    repository="HuggingFaceTB/SmolLM2-1.7B-Instruct",
    sources=(
        Source("config.json", 908),
        Source("tokenizer.json", 2_104_556),
        Source("tokenizer_config.json", 3_764),
        Source(
            "model.safetensors",
            3_422_777_952,
            "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
        ),
    ),
    size=1_015 * MB,
    converter="orbi.models.to_gguf:smollm",
)
TINY_BRAIN = replace(
    BRAIN,
    name="smollm2-135m",
    role="trials",
    repository="HuggingFaceTB/SmolLM2-135M-Instruct",
    sources=(
        Source("config.json", 861),
        *BRAIN.sources[1:3],
        Source(
            "model.safetensors",
            269_060_552,
            "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
        ),
    ),
    size=145 * MB,
)
"""Too small to be of use, but it tries out training in minutes."""
EYES = Model(
    name="smolvlm-256m",
    role="eyes",
    licence="Apache-2.0",
    repository="HuggingFaceTB/SmolVLM-256M-Instruct",
    sources=(
        Source("config.json", 7_353),
        Source("tokenizer.json", 3_548_256),
        Source("tokenizer_config.json", 28_336),
        Source(
            "model.safetensors",
            513_028_808,
            "74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e",
        ),
    ),
    size=279 * MB,
    converter="orbi.models.to_gguf:smolvlm",
)
EARS = Model(
    name="whisper-base",
    role="ears",
    licence="Apache-2.0",
    repository="openai/whisper-base",
    sources=(
        Source("config.json", 1_983),
        Source("generation_config.json", 3_807),
        Source("tokenizer.json", 2_480_466),
        Source(
            "model.safetensors",
            290_403_936,
            "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        ),
    ),
    size=81 * MB,
    converter="orbi.models.to_ctranslate2:whisper",
)
VOICE = Model(
    name="en_US-john-medium",
    role="voice",
    licence="MIT",
    repository="rhasspy/piper-voices",
    sources=(
        Source("en/en_US/john/medium/en_US-john-medium.onnx.json", 4_965),
        Source(
            "en/en_US/john/medium/en_US-john-medium.onnx",
            63_531_379,
            "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
        ),
    ),
    size=64 * MB,
)
MEANING = Model(
    name="minilm-l6",
    role="recall",
    licence="Apache-2.0",
    repository="Xenova/all-MiniLM-L6-v2",
    sources=(
        Source("tokenizer.json", 711_661),
        Source(
            "onnx/model_quantized.onnx",
            22_972_370,
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        ),
    ),
    size=24 * MB,
)


def _whisper(size: str, weights: int, installed_mb: int, sha256: str | None = None) -> Model:
    return replace(
        EARS,
        name=f"whisper-{size}",
        repository=f"openai/whisper-{size}",
        sources=(*EARS.sources[:-1], Source("model.safetensors", weights, sha256)),
        size=installed_mb * MB,
    )


WHISPERS = (
    _whisper(
        "tiny", 151_061_672, 44, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"
    ),
    EARS,
    _whisper(
        "small",
        966_995_080,
        253,
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    ),
    _whisper(
        "medium",
        3_055_544_304,
        780,
        "62f73550fa6db24b0c6f6c5962bd0dae80fa644e93cde9cd9c3792971b47fd28",
    ),
    _whisper(
        "large-v3-turbo",
        1_617_824_864,
        820,
        "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
    ),
    _whisper("large-v3", 3_087 * MB, 1_560),
    _whisper("large-v2", 6_173 * MB, 1_560),
    _whisper("tiny.en", 151 * MB, 44),
    _whisper(
        "base.en",
        290_401_888,
        81,
        "d4dd5542fd6a1d35639e21384238f3bfe6c557c849d392b5905d33ee29e71db5",
    ),
    _whisper("small.en", 967 * MB, 253),
    _whisper("medium.en", 3_056 * MB, 780),
)
VOICE_MB = {"x_low": 28, "low": 63, "medium": 63, "high": 114}
VOICES_PAGE = "https://rhasspy.github.io/piper-samples"
_VOICE_NAME = re.compile(rf"([a-z]{{2,3}})[_-]([a-z]{{2}})-(\w+)-({'|'.join(VOICE_MB)})", re.I)
_OWN_WHISPER = re.compile(r"whisper-own-[0-9a-f]{8}")


def voice(name: str) -> Model | None:
    """Return where a Piper voice of that name would be, if it is spelt like one."""
    if not (parts := _VOICE_NAME.fullmatch(name.lower())):
        return None
    code, region, speaker, quality = parts.groups()
    locale = f"{code}_{region.upper()}"
    name = f"{locale}-{speaker}-{quality}"
    if name == VOICE.name:
        return VOICE
    path, size = f"{code}/{locale}/{speaker}/{quality}/{name}.onnx", VOICE_MB[quality] * MB
    sources = Source(f"{path}.json", 5_000), Source(path, size)
    return Model(name, "voice", "its card's", VOICE.repository, sources, size)


def own_whisper(mark: str, folder: Path | None = None, size: int = 0) -> Model:
    """Return the converted copy of a user's own Whisper. `mark` is eight hexadecimal digits."""
    name = f"whisper-own-{mark}"
    return Model(name, "ears", "yours", "", (), size, EARS.converter, folder)


LANGUAGES = {
    "en": ("English", VOICE),
    "de": ("German", voice("de_DE-thorsten-medium")),
    "es": ("Spanish", voice("es_ES-davefx-medium")),
    "fr": ("French", voice("fr_FR-siwis-medium")),
    "it": ("Italian", voice("it_IT-paola-medium")),
    "nl": ("Dutch", voice("nl_BE-nathalie-medium")),
    "pl": ("Polish", voice("pl_PL-gosia-medium")),
    "pt": ("Portuguese", voice("pt_BR-faber-medium")),
    "ru": ("Russian", voice("ru_RU-irina-medium")),
    "sv": ("Swedish", voice("sv_SE-nst-medium")),
}
MORE_LANGUAGES = {
    "ar": "Arabic", "bg": "Bulgarian", "ca": "Catalan", "cs": "Czech", "cy": "Welsh",
    "da": "Danish", "el": "Greek", "fa": "Persian", "fi": "Finnish", "hi": "Hindi",
    "hu": "Hungarian", "id": "Indonesian", "is": "Icelandic", "ka": "Georgian", "kk": "Kazakh",
    "lb": "Luxembourgish", "lv": "Latvian", "ml": "Malayalam", "ne": "Nepali", "no": "Norwegian",
    "ro": "Romanian", "sk": "Slovak", "sl": "Slovene", "sr": "Serbian", "sw": "Swahili",
    "te": "Telugu", "tr": "Turkish", "uk": "Ukrainian", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
"""Whisper knows these and Piper has voices for them, but none is chosen as the default."""
DEFAULTS = (BRAIN, EYES, EARS, VOICE, MEANING)
CATALOGUE = (BRAIN, TINY_BRAIN, EYES, MEANING, *WHISPERS, *(v for _, v in LANGUAGES.values() if v))


def language(code: str) -> tuple[str, Model | None]:
    """Return a language's name, and its default voice if it has one."""
    if code in MORE_LANGUAGES:
        return MORE_LANGUAGES[code], None
    if code not in LANGUAGES:
        codes = ", ".join(sorted([*LANGUAGES, *MORE_LANGUAGES]))
        raise OrbiError(f"No voice has the language {code!r}: choose from {codes}.")
    return LANGUAGES[code]


def named(name: str) -> Model | None:
    if _OWN_WHISPER.fullmatch(name):
        return own_whisper(name[-8:])
    return next((model for model in CATALOGUE if model.name == name), None) or voice(name)


def find(name: str) -> Model:
    if model := named(name):
        return model
    names = ", ".join(model.name for model in CATALOGUE if model.role != "voice")
    raise OrbiError(
        f"There is no model named {name!r}: choose from {names}, "
        f"or a Piper voice such as {VOICE.name}."
    )
