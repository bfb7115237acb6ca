"""The addresses that a model may fetch: only those that the user gave.

One that it made up could carry memories out of the house.
"""

import re
from collections import deque

from orbi.contracts.errors import OrbiError
from orbi.contracts.events import Event, Heard

REMEMBERED = 200


def _bare(url: str) -> str:
    return url.strip().rstrip(".,;:!?)'").replace("Http", "http", 1)


class GivenAddresses:
    def __init__(self) -> None:
        self._given: deque[str] = deque(maxlen=REMEMBERED)

    def __call__(self, event: Event) -> None:
        if isinstance(event, Heard):
            self._given += map(_bare, re.findall(r'[Hh]ttps?://[^\s<>"]+', event.text))

    def checked(self, url: str) -> str:
        if _bare(url) not in self._given:
            raise OrbiError("The user did not give that address: ask for one.")
        return _bare(url)
