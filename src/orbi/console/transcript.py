"""What the console shows a page that opens late."""

from collections import deque

from orbi.contracts.events import Event, StateChanged

KEPT_EVENTS = 500


class Transcript:
    def __init__(self) -> None:
        self.events: deque[Event] = deque(maxlen=KEPT_EVENTS)

    def __call__(self, event: Event) -> None:
        if not isinstance(event, StateChanged):
            self.events.append(event)
