"""A small vision model that answers for a brain that cannot see. It loads at the first look."""

from pathlib import Path

from orbi.brains.engine import Engine
from orbi.brains.native import NativeDialect, picture_part

MOST_ANSWER_TOKENS = 40
DESCRIBE = "Describe the picture briefly."


class EmbeddedEyes:
    def __init__(self, folder: Path, cache: Path, threads: int) -> None:
        options = {
            "model": str(folder / "model.gguf"),
            "projector": str(folder / "mmproj.gguf"),
            "threads": threads,
            "n_ctx": 512,
        }
        self._engine = Engine(options, cache / "logs" / "eyes.log")

    async def answer(self, picture: bytes, question: str) -> str:
        """So small a model often misses a question's point, so it also describes the picture."""
        return " ".join(
            dict.fromkeys([await self._sentence(picture, q) for q in (DESCRIBE, question)])
        )

    async def _sentence(self, picture: bytes, question: str) -> str:
        content = [picture_part(picture), {"type": "text", "text": question[:400]}]
        body = {
            "messages": [{"role": "user", "content": content}],
            "max_tokens": MOST_ANSWER_TOKENS,
            "temperature": 0,
            "stop": [". "],
        }
        async with self._engine.use() as client:
            choices = client.stream(NativeDialect.path, body)
            text = "".join([choice["delta"].get("content") or "" async for choice in choices])
        return " ".join(text.split()).rstrip(".") + "."

    async def close(self) -> None:
        await self._engine.close()
