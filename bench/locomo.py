"""Reads LoCoMo's long conversations (Maharana et al., ACL 2024), and runs `orbi memory` on them."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True)
class Conversation:
    turns: list[dict[str, str]]
    """As `orbi memory import` takes them."""
    questions: list[tuple[str, set[str]]]
    """Those of categories 1 to 4, each with the ids of its evidence."""


def conversations(path: Path) -> list[Conversation]:
    read = []
    for sample in json.loads(path.read_bytes()):
        talk = sample["conversation"]
        turns = [
            {
                "id": turn["dia_id"],
                "text": turn["text"],
                "speaker": turn["speaker"],
                "vault": "episodic",
                "time": str(datetime.strptime(talk[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")),
            }
            for key in talk
            if re.fullmatch(r"session_\d+", key)
            for turn in talk[key]
        ]
        ids = {turn["id"] for turn in turns}
        questions = [
            (" ".join(q["question"].split()), evidence)
            for q in sample["qa"]
            if q["category"] <= 4
            and (evidence := ids & set(re.findall(r"D\d+:\d+", " ".join(q["evidence"]))))
        ]
        read.append(Conversation(turns, questions))
    return read


def orbi_memory(home: Path, *arguments: str, typed: str = "") -> str:
    command = [sys.executable, "-m", "orbi", "memory", *arguments]
    env = os.environ | {"ORBI_HOME": str(home)}
    return subprocess.check_output(command, input=typed, text=True, env=env)


def import_into(home: Path, lines: list[dict[str, str]]) -> None:
    home.mkdir(exist_ok=True)
    (file := home / "import.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    orbi_memory(home, "import", str(file))
    file.unlink()
