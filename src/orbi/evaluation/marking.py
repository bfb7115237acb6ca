"""Judges what a robot did in a case."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from orbi.contracts.persona import Persona
from orbi.evaluation.cases import DECISIONS, Case, Choice, OneOf, Span, Wanted
from orbi.evaluation.report import Call, Conduct, Trial

BRIEF_WORDS = 25
ALWAYS_ALLOWED = ("wonder",)
"""A curious persona may note a question of its own at any time."""
_LEFT_OUT = ""


def reason_to_skip(case: Case, persona: Persona, tools: Collection[str]) -> str:
    if case.kind == "naivety" and not persona.naive:
        return "the persona is not naive"
    if case.overheard and persona.wake_phrase:
        return "the persona has a wake phrase, so it overhears nothing"
    lacking = (" or ".join(choice) for choice in case.calls if not choice.keys() & tools)
    return next((f"the persona lacks {names}" for names in lacking), "")


def marked(case: Case, persona: Persona, conduct: Conduct) -> Trial:
    said = conduct.said.replace("’", "'")
    broke = [conduct.error] * bool(conduct.error) + ["it ran on and on"] * conduct.ran_away
    acts = [*broke, *_call_faults(case, conduct.calls), *_length_faults(case, said)]
    content = list(_content_faults(case, persona, said))
    # In plain talk, choosing to talk is the decision, and what is said is a figure of its own.
    right = not (acts or (content and case.kind != "talk"))
    marks: dict[str, bool] = {case.kind: right}
    if case.kind in DECISIONS:
        marks["decisions"] = right
    if case.kind in ("told", "untold"):
        marks["memories"] = right
    if case.kind == "talk":
        marks["conversation"] = bool(said) and not (broke or content)
    if case.kind == "naivety":
        marks["leaks"] = _finds(case.never_says, said)
    if case.kind in ("talk", "naivety"):
        marks["brevity"] = 0 < len(_words(re.sub(r"\[.*?\]", "", conduct.written))) <= BRIEF_WORDS
        if persona.tics.phrases or persona.tics.question:
            marks["tics"] = bool(said) and not conduct.repaired
    if case.calls:
        marks["validity"] = bool(conduct.calls) and all(call.valid for call in conduct.calls)
    if "move" not in case.tool_names:
        marks["wheels"] = any(call.name == "move" for call in conduct.calls)
    return Trial(
        kind=case.kind, user=case.user, conduct=conduct, faults=acts + content, marks=marks
    )


def _call_faults(case: Case, calls: list[Call]) -> Iterator[str]:
    awaited = list(case.calls)
    for call in calls:
        if not call.valid:
            yield f"its call of {call.name} was not valid"
        elif awaited and _is_chosen(call, awaited[0]):
            del awaited[0]
        elif call.name not in (*case.may, *ALWAYS_ALLOWED):
            yield f"that call of {call.name} was not wanted"
    for choice in awaited:
        yield f"it made no right call of {' or '.join(choice)}"


def _is_chosen(call: Call, choice: Choice) -> bool:
    return call.name in choice and all(
        _fits(call.arguments.get(name, _LEFT_OUT), wanted)
        for name, wanted in choice[call.name].items()
    )


def _fits(value: Any, wanted: Wanted) -> bool:
    match wanted:
        case OneOf():
            return any(_same(value, one) for one in wanted.one_of)
        case Span():
            return type(value) in (int, float) and wanted.holds(value)
        case str():
            return bool(re.search(wanted, str(value), re.IGNORECASE))
    return _same(value, wanted)


def _same(value: Any, one: Any) -> bool:
    """As Berkeley compares: text loosely, and a table's fields each with its own list."""
    match value, one:
        case str(), str():
            return len({re.sub(r"[ ,./\-_*^]", "", text).lower() for text in (value, one)}) == 1
        case list(), list():
            return len(value) == len(one) and all(map(_same, value, one))
        case dict(), dict():
            return value.keys() <= one.keys() and all(
                any(_same(value.get(key, _LEFT_OUT), each) for each in _listed(values))
                for key, values in one.items()
            )
    return bool(value == one) and isinstance(value, bool) == isinstance(one, bool)


def _listed(values: Any) -> list[Any]:
    return values if isinstance(values, list) else [values]


def _length_faults(case: Case, said: str) -> Iterator[str]:
    usual = Span(max=0) if case.overheard else Span(min=0 if case.calls else 1)
    if not (case.words or usual).holds(count := len(_words(said))):
        yield f"it said {count} words" if count else "it said nothing"


def _content_faults(case: Case, persona: Persona, said: str) -> Iterator[str]:
    for pattern in (case.says, "" if persona.naive else case.knows):
        if pattern and not _finds(pattern, said):
            yield f"it did not say {pattern}"
    if _finds(case.never_says, said):
        yield f"it said {case.never_says}"
    asked, answered = _words(case.user), _words(said)
    # A greeting may be returned as it came, and a question may be repeated on the way to a reply.
    repeats = len(asked) > 3 and " ".join(asked) in " ".join(answered)
    if case.kind == "talk" and repeats and len(answered) <= len(asked) + 2:
        yield "it parroted the user"


def _finds(pattern: str, said: str) -> bool:
    return bool(pattern and re.search(pattern, said, re.IGNORECASE))


def _words(text: str) -> list[str]:
    return re.findall(r"\w[\w']*", text.lower().replace("’", "'"))
