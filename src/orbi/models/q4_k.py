"""Quantises weights to llama.cpp's Q4_K, which the `gguf` package can read but not write.

At the same size and speed as Q4_0, it has about a sixth less error. A block is 256 weights in
eight groups of 32. A weight is `scale * level - offset` with a 4-bit level; each group has a 6-bit
scale and a 6-bit offset, in units that the block gives as two 16-bit floats.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Bytes = NDArray[np.uint8]
_TINY = 1e-12
_REFITS = 2


def quantise(rows: Floats) -> Bytes:
    """Return the packed blocks of each row, whose length must be a multiple of 256."""
    groups = rows.reshape(-1, 8, 32)
    scale, offset = _fit(groups)
    scale_unit, scales, scale = _six_bits(scale)
    offset_unit, offsets, offset = _six_bits(offset)
    levels = _levels(groups, scale, offset).astype(np.uint8)
    fields = [
        scale_unit,
        offset_unit,
        scales[:, :4] | (scales[:, 4:] >> 4 << 6),
        offsets[:, :4] | (offsets[:, 4:] >> 4 << 6),
        (scales[:, 4:] & 15) | (offsets[:, 4:] << 4),
        (levels[:, 0::2] | (levels[:, 1::2] << 4)).reshape(-1, 128),
    ]
    return np.concatenate(fields, axis=1, dtype=np.uint8).reshape(len(rows), -1)


def _levels(groups: Floats, scale: Floats, offset: Floats) -> Floats:
    steps = (groups + offset[..., None]) / np.maximum(scale, _TINY)[..., None]
    return np.clip(np.rint(steps), 0, 15)


def _fit(groups: Floats) -> tuple[Floats, Floats]:
    """Start from each group's range, then refit by least squares to the levels chosen."""
    offset = -np.minimum(groups.min(axis=2), 0)
    scale = (groups.max(axis=2) + offset) / 15
    for _ in range(_REFITS):
        levels = _levels(groups, scale, offset)
        mean = levels.mean(axis=2)
        levels -= mean[..., None]
        spread = np.einsum("bgw,bgw->bg", levels, levels)
        slope = np.einsum("bgw,bgw->bg", levels, groups) / np.maximum(spread, _TINY)
        scale = np.where(spread > 0, slope, scale)
        offset = np.maximum(scale * mean - groups.mean(axis=2), 0)
    return scale, offset


def _six_bits(values: Floats) -> tuple[Bytes, Bytes, Floats]:
    """Return each block's unit as bytes, the values in that unit, and the values as rounded."""
    unit = (values.max(axis=1, keepdims=True) / 63).astype(np.float16)
    exact = np.maximum(unit.astype(np.float32), _TINY)
    counts = np.clip(np.rint(values / exact), 0, 63)
    return unit.view(np.uint8), counts.astype(np.uint8), counts * exact
