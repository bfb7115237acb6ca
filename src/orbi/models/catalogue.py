"""The models that Orbi can fetch, each from its publisher's repository or a well-known export."""

from dataclasses import dataclass
from pathlib import PurePosixPath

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


def _voice(name: str) -> Model:
    locale, speaker, quality = name.split("-")
    path = f"{locale[:2]}/{locale}/{speaker}/{quality}/{name}.onnx"
    sources = Source(f"{path}.json", 5_000), Source(path, 63 * MB)
    return Model(name, "voice", "its card's", VOICE.repository, sources, 63 * MB)


LANGUAGES = {
    "en": ("English", VOICE),
    "de": ("German", _voice("de_DE-thorsten-medium")),
    "es": ("Spanish", _voice("es_ES-davefx-medium")),
    "fr": ("French", _voice("fr_FR-siwis-medium")),
    "it": ("Italian", _voice("it_IT-paola-medium")),
    "nl": ("Dutch", _voice("nl_BE-nathalie-medium")),
    "pl": ("Polish", _voice("pl_PL-gosia-medium")),
    "pt": ("Portuguese", _voice("pt_BR-faber-medium")),
    "ru": ("Russian", _voice("ru_RU-irina-medium")),
    "sv": ("Swedish", _voice("sv_SE-nst-medium")),
}
DEFAULTS = (BRAIN, EYES, EARS, VOICE, MEANING)
CATALOGUE = (BRAIN, EYES, EARS, MEANING, *(voice for _, voice in LANGUAGES.values()))


def language(code: str) -> tuple[str, Model]:
    """Return a language's name and its voice."""
    if code not in LANGUAGES:
        raise OrbiError(f"No voice has the language {code!r}: choose from {', '.join(LANGUAGES)}.")
    return LANGUAGES[code]


def find(name: str) -> Model:
    """Return the catalogue's model of that name."""
    for model in CATALOGUE:
        if model.name == name:
            return model
    names = ", ".join(model.name for model in CATALOGUE)
    raise OrbiError(f"There is no model named {name!r}: choose from {names}.")
