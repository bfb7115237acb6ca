"""What the console shows a page that opens late."""

from collections import deque

from orbi.contracts.events import Cleared, Event, Fetching, StateChanged

KEPT_EVENTS = 500


class Transcript:
    def __init__(self) -> None:
        self.events: deque[Event] = deque(maxlen=KEPT_EVENTS)

    def __call__(self, event: Event) -> None:
        if isinstance(event, Cleared):
            self.events.clear()
        if isinstance(event, Fetching) and self.events and self._replaces(event, self.events[-1]):
            self.events.pop()
        if not isinstance(event, StateChanged):
            self.events.append(event)

    @staticmethod
    def _replaces(event: Fetching, last: Event) -> bool:
        return isinstance(last, Fetching) and last.model == event.model
