"""Relations in BRAT standoff, as in the relation task of the 2018 n2c2 medication challenge."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from scoring.format import Annotation, Breakdown, Criterion, Pairs, Sample
from scoring.formats.readers.brat import BratFile, BratFormat
from scoring.matching import SpanIndex, match_equal, match_most, overlap, same_label_and_span
from scoring.reading import Reading


@dataclass(slots=True, eq=False)
class Link(Annotation):
    """A relation with its ends as they were written. Their roles, not their order, give its direction."""

    roles: tuple[str, ...] = ()


class BratRelations(BratFormat):
    name = "brat-relations"
    title = "Relations in BRAT standoff"
    breakdowns = (
        Breakdown("type", "By relation type, exact", ("label",)),
        Breakdown("type-lenient", "By relation type, lenient", ("label",), criterion="lenient"),
    )
    has_confusions = True
    guide = """\
Submit one `.ann` file for each note, named like the note. `T` lines are entities: a type, then character offsets
from 0, the end exclusive. Each `R` line is a relation from `Arg1` to `Arg2`. Tabs separate the columns. For the
invented note `Take aspirin 81 mg daily.`:

```
T1\tDrug 5 12\taspirin
T2\tStrength 13 18\t81 mg
R1\tStrength-Drug Arg1:T2 Arg2:T1
```

A relation is correct if its label, its direction, and the type and offsets of both entities are exact.
"""
    sample = Sample(
        gold={
            "note.txt": "Take aspirin 81 mg daily.\n",
            "note.ann": "T1\tDrug 5 12\taspirin\nT2\tStrength 13 18\t81 mg\nT3\tFrequency 19 24\tdaily\n"
            "R1\tStrength-Drug Arg1:T2 Arg2:T1\nR2\tFrequency-Drug Arg1:T3 Arg2:T1\n",
        },
        run={
            "note.ann": "T1\tDrug 5 12\taspirin\nT2\tStrength 13 15\t81\nT3\tFrequency 19 24\tdaily\n"
            "R1\tStrength-Drug Arg1:T2 Arg2:T1\nR2\tFrequency-Drug Arg1:T3 Arg2:T1\n"
        },
        counts=(2, 2, 1),
    )

    _role_orders: dict[str, tuple[str, ...]] = {}

    def read(self, content: str, text: str, reading: Reading) -> list[Link]:
        links = []
        for relation in BratFile(content, text, reading).relations:
            label = reading.label("relation", relation.type, relation.line)
            ends = [Annotation(span.type, span.start, span.end) for span in relation.ends]
            start, end = min(each.start for each in ends), max(each.end for each in ends)
            links.append(Link(label, start, end, ends, tuple(role.lower() for role in relation.roles)))
        return links

    def use_gold(self, documents: Iterable[Sequence[Annotation]]) -> None:
        orders: dict[str, tuple[str, ...]] = {}
        for links in documents:
            for link in links:
                if isinstance(link, Link) and link.roles != ("arg2", "arg1"):
                    orders.setdefault(link.label, link.roles)
        for label, roles in self.scheme.relations.items() if self.scheme else ():
            orders[label] = tuple(role.lower() for role in roles)
        self._role_orders = orders

    def _directions(self, link: Annotation) -> list[Sequence[Annotation]]:
        """Its ends from first to second, and for a symmetric relation also from second to first."""
        if self.scheme and link.label in self.scheme.symmetric:
            return [link.arguments, link.arguments[::-1]]
        backwards = (
            isinstance(link, Link)
            and link.roles[0] != link.roles[1]
            and (link.roles[::-1] in (("arg1", "arg2"), self._role_orders.get(link.label)))
        )
        return [link.arguments[::-1] if backwards else link.arguments]

    def place(self, annotation: Annotation) -> Hashable:
        return min(tuple(map(same_label_and_span, ends)) for ends in self._directions(annotation))

    @cached_property
    def criteria(self) -> list[Criterion]:
        return [Criterion("exact", self._match_exact), Criterion("lenient", self._match_lenient)]

    def _match_exact(self, gold: Sequence[Annotation], predicted: Sequence[Annotation]) -> Pairs:
        return match_equal(gold, predicted, lambda link: (link.label, self.place(link)))

    def _match_lenient(self, gold: Sequence[Annotation], predicted: Sequence[Annotation]) -> Pairs:
        offers = [(link, ends) for link in predicted for ends in self._directions(link)]
        firsts = SpanIndex([ends[0] for _, ends in offers])

        def candidates(wanted: Annotation) -> list[Annotation]:
            first, second = self._directions(wanted)[0]
            return [
                link
                for link, (one, other) in (offers[at] for at in firsts.overlapping(first))
                if (link.label, one.label, other.label) == (wanted.label, first.label, second.label)
                and overlap(other, second)
            ]

        return match_most(gold, candidates)
