"""Language models, and the neutral history that each renders in its own way."""

from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from orbi.contracts.cues import Repertoire
from orbi.contracts.persona import Persona
from orbi.contracts.tools import ToolCall, ToolResult, ToolSpec

Place = Literal["machine", "network", "outside"]
"""Where a brain is: on this machine, on its private network, or beyond."""
BYTES_PER_MESSAGE = 12


@dataclass(frozen=True)
class UserWords:
    text: str


@dataclass(frozen=True)
class Note:
    """Something that the robot knows and nobody said: the time, a memory."""

    text: str
    recalled: bool = False
    private: bool = False
    """It was drawn from stored memories, though it is not one."""
    lasting: bool = False
    """It is not told again while the history holds it."""


@dataclass(frozen=True)
class Reply:
    """One step of the robot's. With neither words nor calls, it chose to stay quiet."""

    text: str
    calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True)
class Outcome:
    call: ToolCall
    result: ToolResult


@dataclass(frozen=True)
class Offer:
    """Tools beyond those that open the prompt."""

    tools: tuple[ToolSpec, ...]


@dataclass(frozen=True)
class Occasion:
    """Something that happened, which opens a turn in place of a person's words."""

    text: str
    recalled: bool = False


Message = UserWords | Occasion | Note | Reply | Outcome | Offer


def offered(messages: Iterable[Message]) -> list[ToolSpec]:
    return [tool for message in messages if isinstance(message, Offer) for tool in message.tools]


def size_of(messages: Iterable[Message]) -> int:
    """Return the bytes that count towards `Brain.history_bytes`."""
    return sum(len(_text(message).encode()) + BYTES_PER_MESSAGE for message in messages)


def _text(message: Message) -> str:
    match message:
        case Outcome():
            return message.result.text
        case Offer():
            return "".join(f"{t.name}{t.gist}" for t in message.tools)
        case Reply():
            return message.text + "".join(f"{c.name}{c.arguments}" for c in message.calls)
    return message.text


class Gate(Protocol):
    """Opens when the turn is no longer a draft."""

    async def pass_through(self) -> None: ...

    def once_open(self, act: Callable[[], None]) -> None: ...


@dataclass(frozen=True)
class Leeway:
    """What the model may choose in this step."""

    tools: frozenset[str] | None = None
    """The only ones that may be called, if not all may."""
    quiet: Literal["never", "if fitting", "if overheard"] = "if fitting"

    def allows(self, tool: str) -> bool:
        return self.tools is None or tool in self.tools


@dataclass(frozen=True)
class Prompt:
    """Rendered in this order, so that from turn to turn it only grows."""

    persona: Persona
    tools: tuple[ToolSpec, ...]
    messages: tuple[Message, ...] = ()
    may_call: bool = True
    repertoire: Repertoire = Repertoire()  # noqa: RUF009
    present: tuple[ToolSpec, ...] | None = None
    """Every tool that the robot has now, if that may differ from `tools`."""
    leeway: Leeway = Leeway()
    begun: str = ""
    """The words of this step that were spoken before a brain broke off."""
    gate: Gate | None = field(default=None, compare=False, repr=False)

    @property
    def known(self) -> tuple[ToolSpec, ...]:
        """The tools that it tells of and that are still there."""
        told = (*self.tools, *offered(self.messages))
        return told if self.present is None else tuple(t for t in self.present if t in told)


@dataclass(frozen=True)
class Chore:
    """A question apart from any conversation, with a one-line answer."""

    instruction: str
    examples: Sequence[Sequence[str]]
    """Each is a text and its answer."""
    text: str
    openings: Sequence[str]
    """An answer starts with one of these. One that ends in a space goes on."""
    most_tokens: int
    code: bool = False
    """The answer is Python instead, perhaps in a fence, and there are no openings."""
    private: bool = False
    """It may hold a memory, so it goes only to a brain that may see them."""


class Brain(Protocol):
    """A failure is an `OrbiError`. What has a body here is optional."""

    @property
    def sees(self) -> bool:
        """Whether it takes pictures in its prompt."""

    @property
    def history_bytes(self) -> int:
        """How much history it can hold and stay quick."""

    @property
    def live_history_bytes(self) -> int:
        """The same for the model that is next to answer, which may be a stand-in."""
        return self.history_bytes

    @property
    def place(self) -> Place:
        return "machine"

    def reply(self, prompt: Prompt) -> AsyncGenerator[str | ToolCall, None]:
        """Stream one step: pieces of text, and whole calls. Empty text is a sign of life."""

    async def complete(self, chore: Chore) -> str: ...

    async def start(self) -> None:
        """Reach the model and learn what it can do, unless that has been done."""
        return

    async def warm(self, prompt: Prompt) -> None:
        """Get ready for prompts that open with this one, which has no messages."""
        return

    async def prefill(self, prompt: Prompt) -> None:
        """Read ahead a prompt whose last message, the user's words, is still growing."""
        return

    async def end_probability(self, prompt: Prompt) -> float | None:
        """Judge whether the last message, the user's words, is a finished sentence."""
        return None


class Eyes(Protocol):
    """Looks at pictures for a brain that cannot."""

    async def answer(self, picture: bytes, question: str) -> str: ...
