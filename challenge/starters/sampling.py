"""Random choices that both generators of notes share."""

import re
from collections.abc import Mapping
from random import Random

_ALTERNATIVES = re.compile(r"<([^<>]*)>")


def vary(template: str, rng: Random) -> str:
    """Replace each `<this|that>` with one of its alternatives."""
    return _ALTERNATIVES.sub(lambda match: rng.choice(match[1].split("|")), template)


def deal(weights: Mapping[str, int], count: int, rng: Random) -> list[str]:
    """Draw `count` keys by weight. Given room, each comes at least once, so that no rare label is left out."""
    hand = list(weights) if count >= 2 * len(weights) else []
    hand += rng.choices(list(weights), list(weights.values()), k=count - len(hand))
    rng.shuffle(hand)
    return hand
