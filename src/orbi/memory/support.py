"""Whether what a model drew from someone's words is really in them."""

import re

from orbi.memory.words import stem, stems, words_of

_FILLER = stems("name named called likes wants prefers robot always should also talked mentioned")
_NEGATIONS = {"not", "no", "never", "t", "nobody", "nothing", "without"}
_DOUBTS = {"if", "wish", "maybe", "might", "perhaps", "imagine", "pretend", "suppose", "used"}
_DOUBTS |= {"dreamt", "dreamed", "says", "thinks", "almost", "nearly", "were"}
_NO_LONGER = stems("never more anymore longer")
_ONE_VALUE = re.compile(
    r"(?!the user (?:is|are)).+? (?:is|are) (?:called|in) "
    r"|.*?\b(?:favou?rite \w+|name|password|code|number|birthday) is "
)
_FIRST_PERSON = {"i", "my", "me", "we", "our", "mine", "us"}


def negates(text: str) -> bool:
    return bool(_NEGATIONS.intersection(words_of(text)))


def supported(fact: str, said: str, asked: str = "") -> bool:
    """It may add no word, and must keep each negation, doubt and person that its clause has.

    `asked` is the robot's question that the words answer. Its words may be borrowed.
    """
    claim = stems(fact) - _FILLER
    statements = " ".join(re.findall(r"[^.!?]*[^.!?\s][.!]+|[^.!?]+$", said))
    if not claim & stems(statements) or claim - stems(f"{statements} {asked}"):
        return False
    clauses = re.split(
        r"[.!;]|,? \b(?:and|but|because|so)\b (?=[Ii]\b|my|we|our|he|she)", statements
    )
    source = " ".join(clause for clause in clauses if stems(clause) & claim)
    theirs, ours = set(words_of(source)), set(words_of(fact))
    owned = {stem(word) for word in re.findall(r"\b(?:my|our) (\w+)", source.lower())}
    of_the_user = "user" in ours and not (theirs & _FIRST_PERSON or asked or "robot" in ours)
    return (
        negates(source) == negates(fact)
        and theirs & _DOUBTS <= ours
        and set(sorted(owned, key=source.lower().find)[:1]) <= set(map(stem, ours))
        and not of_the_user
    )


def repeats(new: str, old: str) -> bool:
    """A fact that brings a word of its own is no repeat: merging it would lose that word."""
    return negates(new) == negates(old) and stems(new) - _FILLER <= stems(old) and bool(stems(new))


def contradicts(new: str, old: str) -> bool:
    """Whether it denies the old fact, or gives the same thing another name, place or value."""
    if negates(new) != negates(old):
        return stems(new) - _NO_LONGER == stems(old) - _NO_LONGER
    frames = [_ONE_VALUE.match(fact.lower()) for fact in (new, old)]
    return bool(frames[0] and frames[1] and frames[0][0] == frames[1][0] and not negates(new))


def invents_nothing(summary: str, said: str) -> bool:
    """A summary has words of its own, but no names or numbers, and is mostly the source's."""
    particulars = stems(" ".join(re.findall(r"(?<=[a-z,] )[A-Z]\w+|\d+", summary)))
    words, source = stems(summary) - _FILLER, stems(said)
    return bool(words) and particulars <= source and len(words & source) >= 0.7 * len(words)
