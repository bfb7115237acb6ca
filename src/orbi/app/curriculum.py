"""Joins the training data to the personas, the tics and the dialect that the robot really has."""

from pathlib import Path

from orbi.app.toolbox import allows
from orbi.brains.compact import CompactDialect
from orbi.brains.cue_guide import few, with_only
from orbi.contracts.brain import Prompt
from orbi.contracts.persona import Persona
from orbi.contracts.tools import ToolSpec
from orbi.evaluation.cases import shipped_cases
from orbi.personas.loader import SHIPPED, load_persona
from orbi.speech.tics import TicTable
from orbi.training.curriculum import Curriculum, Player
from orbi.training.seed_data import SEED, shipped_cast, shipped_data, voiced


class _Scribe:
    def opening(self, prompt: Prompt) -> str:
        return CompactDialect(trained=True).transcript(prompt)

    def has(self, persona: Persona, tool: str) -> bool:
        spec = ToolSpec(tool, "", {}, reads_web=tool in ("web_search", "fetch_url"))
        return allows(persona, spec) and (tool != "wonder" or persona.curiosity is not None)

    def speech(self, prompt: Prompt, words: str) -> str:
        table, words = TicTable(prompt.persona.tics), with_only(few(prompt.repertoire), words)
        voiced = [*(part for word in words.split() for part in table.feed(word)), *table.flush()]
        return " ".join(part for part in voiced if isinstance(part, str))


def curriculum(own: Persona | None = None, voice: Path | None = None) -> Curriculum:
    """For the whole shipped cast, or for one persona in the voice that a file gives it."""
    cast, data = shipped_cast(), shipped_data()
    players = [
        Player(
            load_persona(role.persona, SHIPPED)
            if role.persona
            else Persona(name=role.name, prompt=role.prompt, naive=role.naive),
            voiced(data, SEED / "voices" / f"{role.voice}.toml") if role.voice else data,
            role.share,
        )
        for role in cast.cast
    ]
    if own:
        alike = [player for player in players if player.persona.naive == own.naive]
        like = next((player for player in alike if player.persona.name == own.name), alike[-1])
        players = [Player(own, voiced(like.data, voice) if voice else like.data, 1)]
    held_out = (case.user for split in ("test", "tuning") for case in shipped_cases(split))
    return Curriculum(players, cast.tools, _Scribe(), [*held_out, *cast.held_out])
