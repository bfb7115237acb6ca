"""The share of the evidence among the 10 hits of `orbi memory search`, and baselines."""

import argparse
import json
import re
import sqlite3
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import MEANING, SETTINGS
from locomo import Conversation, conversations, import_into, orbi_memory

from orbi.memory.meaning import MiniLM

HITS = 10


def by_orbi(conversation: Conversation) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as home:
        import_into(Path(home), conversation.turns)
        typed = "".join(f"{question}\n" for question, _ in conversation.questions)
        output = orbi_memory(Path(home), "search", "-k", str(HITS), "--json", typed=typed)
    return [[hit["id"] for hit in json.loads(line)["hits"]] for line in output.splitlines()]


def baselines(conversation: Conversation, model: MiniLM) -> dict[str, list[list[str]]]:
    texts = [f"{turn['speaker']}: {turn['text']}" for turn in conversation.turns]
    questions = [question for question, _ in conversation.questions]
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter unicode61')")
    db.executemany("INSERT INTO words(rowid, text) VALUES (?, ?)", enumerate(texts))
    bm25 = np.zeros((len(questions), len(texts)))
    for number, question in enumerate(questions):
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        for row, score in db.execute("SELECT rowid, -rank FROM words WHERE words MATCH ?", [query]):
            bm25[number, row] = score
    cosine = model.vectors(questions) @ model.vectors(texts).T
    both = sum((s - s.mean(1, keepdims=True)) / s.std(1, keepdims=True) for s in (bm25, cosine))
    beside = both + 0.3 * (np.roll(both, 1, 1) + np.roll(both, -1, 1))
    return {
        name: [[conversation.turns[n]["id"] for n in row[:HITS]] for row in np.argsort(-scores)]
        for name, scores in (("BM25", bm25), ("MiniLM", cosine), ("both, with neighbours", beside))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path, help="LoCoMo's JSON file")
    model, shares = MiniLM(MEANING, SETTINGS.threads), defaultdict(list)
    for conversation in conversations(parser.parse_args().locomo):
        for name, hits in (
            baselines(conversation, model) | {"Orbi": by_orbi(conversation)}
        ).items():
            for found, (_, evidence) in zip(hits, conversation.questions, strict=True):
                shares[name].append(len(evidence & set(found)) / len(evidence))
    for name, values in shares.items():
        print(f"{name}: {np.mean(values):.3f} over {len(values)} questions")


if __name__ == "__main__":
    main()
