"""The stages of a turn, and a picture of them."""

STAGES = {
    "pause_ms": "pause noticed",
    "transcript_ms": "transcribed",
    "judged_ms": "words read, end judged",
    "first_token_ms": "decision and first token",
    "first_clause_ms": "first two words",
    "first_audio_ms": "synthesised",
    "first_sound_ms": "committed and mixed",
}
_LEFT, _WIDTH, _ROW = 190, 440, 28


def draw(stages: dict[str, int]) -> str:
    scale, elapsed, rows = _WIDTH / sum(stages.values()), 0, []
    for row, (name, ms) in enumerate(stages.items()):
        x, y = _LEFT + elapsed * scale, 14 + row * _ROW
        rows.append(
            f'<text x="{_LEFT - 10}" y="{y + 14}" text-anchor="end">{name}</text>'
            f'<rect x="{x:.0f}" y="{y}" width="{ms * scale:.0f}" height="20" fill="#0f766e"/>'
            f'<text x="{x + ms * scale + 6:.0f}" y="{y + 14}">{ms} ms</text>\n'
        )
        elapsed += ms
    size = f'width="{_LEFT + _WIDTH + 70}" height="{20 + len(stages) * _ROW}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">\n'
        f'<rect {size} fill="#fff"/>\n{"".join(rows)}</svg>\n'
    )
