"""The words that say what a text is about."""

import re

MOST_TERMS = 32
STEM_LETTERS = 5
# fmt: off
_FUNCTION_WORDS = frozenset({
    "a", "about", "again", "all", "am", "an", "and", "any", "are", "as", "at", "be", "been", "but",
    "by", "can", "could", "d", "did", "do", "does", "doesn", "don", "for", "from", "had", "has",
    "have", "he", "her", "here", "him", "his", "how", "i", "if", "in", "is", "isn", "it", "its",
    "just", "know", "ll", "m", "me", "my", "no", "not", "now", "of", "off", "on", "or", "our",
    "please", "re", "remember", "s", "said", "say", "she", "so", "some", "t", "tell", "that", "the",
    "their", "them", "there", "they", "this", "to", "told", "up", "us", "user", "ve", "was", "we",
    "were", "what", "when", "where", "which", "who", "why", "will", "with", "would", "you", "your",
})
# fmt: on
LIGHT_WORDS = frozenset({"name", "named", "called", "like", "likes", "favourite", "favorite"})
"""Many memories hold these, whatever they are about."""
_FIRST_PERSON = re.compile(
    r"\b(?:my|our|(?:do|did|am|was|have|had|are|were) (?:I|we)|(?:makes?|about) me)\b",
    re.IGNORECASE,
)
_WANTS_HELP = re.compile(
    r"\b(?:how do (?:I|we)|should|(?:can|could|will|would) (?:you|I|we))\b", re.I
)
_OPENS_QUESTION = re.compile(r"\W*(?:wh(?:at|o|ose|en|ere|ich)|how)\b", re.IGNORECASE)
_ONLY_A_QUESTION = re.compile(r"[^.!,;:]*\?")


def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.lower()))


def content_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(words_of(text)) if word not in _FUNCTION_WORDS]


def stem(word: str) -> str:
    """Rough, but it joins "lives" to "living" and "allergy" to "allergic"."""
    root = re.sub(r"(?<=\w{3})(?:ing|ie[sd]|e[sd]|s|e|y)$|(?<=go|do)(?:es|ing)$", "", word)
    return word if word.isdigit() else re.sub(r"(.)\1$", r"\1", root)[:STEM_LETTERS]


def stems(text: str) -> set[str]:
    return set(map(stem, content_words(text)))


def share_found(wanted: str, within: str) -> float:
    """Return the share of one text's content words that the other has."""
    ours = stems(wanted) - set(map(stem, LIGHT_WORDS)) or stems(wanted)
    return len(ours & stems(within)) / len(ours) if ours else 0


def asks_about_self(text: str) -> bool:
    """Whether it asks for a fact of the speaker's own life, and not for advice or an action."""
    asks = text.endswith("?") or _OPENS_QUESTION.match(text)
    return bool(asks and _FIRST_PERSON.search(text) and not _WANTS_HELP.search(text))


def only_asks(text: str) -> bool:
    """A bare question is the best match for itself, and no answer."""
    return bool(_ONLY_A_QUESTION.fullmatch(text))
