"""Turns a memory into words for the user, since a small model copies what it reads."""

import re

_SAID = re.compile(r'(?P<when>.*?)The user said(?P<manner> \(.*?\))?: "(?P<words>.*)"')
_SWAPS = {"i": "you", "me": "you", "we": "you", "us": "you", "my": "your", "our": "your"}
_SWAPS |= {"mine": "yours", "myself": "yourself", "i am": "you are", "i was": "you were"}
_SWAPS |= {"i'm": "you're", "i've": "you've", "i'll": "you'll", "i'd": "you'd"}
_SWAPS |= {"we're": "you're", "we've": "you've", "we'll": "you'll"}
_SWAPS |= {"you": "me", "your": "my", "you're": "I'm", "you are": "I am", "yours": "mine"}
_SWAPPED = re.compile(rf"\b(?!US\b)(?i:{'|'.join(sorted(_SWAPS, key=len, reverse=True))})\b")
_VERBS = {"is": "are", "was": "were", "has": "have", "goes": "go", "does": "do"}
_VERBS |= {"isn't": "aren't", "doesn't": "don't", "hasn't": "haven't"}


def _you(match: re.Match[str]) -> str:
    verb = match["verb"]
    plain = re.sub(r"(?<=ch|sh|ss)es$|(?<=[^s])s$", "", re.sub(r"(?<=\w\w)ies$", "y", verb))
    return f"you {match['adverb'] or ''}{_VERBS.get(verb, plain)}"


def to_the_user(memory: str) -> str:
    """'The user said: "I like my tea."' becomes 'You like your tea.'"""
    if said := _SAID.fullmatch(memory.replace("’", "'")):
        words = _SWAPPED.sub(lambda word: _SWAPS[word[0].lower()], said["words"])
        text = f"{said['when']}{words}{said['manner'] or ''}"
    else:
        subject = r"\b[Tt]he user (?P<adverb>(?:always|never|often|\w+ly) )?(?P<verb>[\w']+)"
        text = re.sub(subject, _you, re.sub(r"\b[Tt]he user's", "your", memory))
    return text[:1].upper() + text[1:]
