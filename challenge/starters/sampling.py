"""Random choices that both generators of notes share."""

import re
from collections.abc import Mapping
from random import Random

_ALTERNATIVES = re.compile(r"<([^<>]*)>")


def vary(template: str, rng: Random) -> str:
    """Replace each `<this|that>` with one of its alternatives."""
    return _ALTERNATIVES.sub(lambda match: rng.choice(match[1].split("|")), template)


def draw_by_weight(weights: Mapping[str, int], count: int, rng: Random) -> list[str]:
    """Draw `count` keys by weight. Given room, each comes at least once, so that no rare label is left out."""
    keys = list(weights)
    drawn = []
    if count >= 2 * len(keys):
        drawn += keys
    drawn += rng.choices(keys, list(weights.values()), k=count - len(drawn))
    rng.shuffle(drawn)
    return drawn
