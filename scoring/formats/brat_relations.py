"""Relations in BRAT standoff, as in the relation task of the 2018 n2c2 medication challenge."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from scoring.format import Annotation, Breakdown, Criterion, Pairs, Sample
from scoring.formats.readers.brat import BratFormat, Span
from scoring.formats.span_options import Entity, handle_repeats, same_entity
from scoring.matching import SpanIndex, match_equal, match_most, overlap
from scoring.reading import Reading
from scoring.wording import clip


@dataclass(slots=True, eq=False)
class WrittenRelation(Entity):
    """A relation with its ends as they were written. Their roles, not their order, give its direction."""

    roles: tuple[str, ...] = ()


class BratRelations(BratFormat):
    name = "brat-relations"
    title = "Relations in BRAT standoff"
    voting = "annotations"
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

    # For each label, the roles of its first and its second end. `use_gold` sets them.
    _role_orders: dict[str, tuple[str, ...]] = {}

    def read(self, content: str, text: str, reading: Reading) -> list[WrittenRelation]:
        relations = []
        file = self.parse(content, text, reading)
        for relation in file.relations:
            label = reading.label("relation", relation.type, relation.line)
            ends = [_as_end(span) for span in relation.ends]
            start = min(span.start for span in relation.ends)
            end = max(span.end for span in relation.ends)
            roles = tuple(role.lower() for role in relation.roles)
            relations.append(WrittenRelation(label, start, end, ends, relation.line, roles=roles))
        self._warn_of_equivalences(relations, file.equivalence_lines, reading)
        return handle_repeats(relations, self._as_written, self, reading)

    def _as_written(self, relation: WrittenRelation) -> Hashable:
        """Return what a repeat of this relation shares with it, whichever end was written first."""
        ends = [same_entity(end) for end in relation.arguments]
        if self.scheme and relation.label in self.scheme.symmetric:
            return relation.label, *sorted(ends)
        by_role = sorted(zip(relation.roles, ends, strict=True), key=lambda role_and_end: role_and_end[0])
        return relation.label, *by_role

    def _warn_of_equivalences(self, relations: list[WrittenRelation], lines: list[int], reading: Reading) -> None:
        """Say that lines with * are not scored, and what follows for a run's R lines of their types."""
        message = "Equivalences in lines that start with * are not scored. Only R lines are."
        warn = reading.warning if reading.is_run else reading.tell_organizer
        for line in lines:
            warn(line, "unscored-equivalence", message)
        if not reading.is_run or not self.scheme:
            return
        for relation in relations:
            if relation.label in self.scheme.equivalences:
                message = (
                    f"{clip(relation.label)} is an equivalence, which brat stores in * lines. Those are not scored, "
                    "so this counts as wrong unless the gold has it as an R line. Do as the training data does."
                )
                reading.warning(relation.line, "equivalence-as-relation", message)

    def use_gold(self, documents: Iterable[Sequence[Annotation]]) -> None:
        """Learn the order of each label's roles: from the scheme, or else from its first relation in the gold."""
        orders: dict[str, tuple[str, ...]] = {}
        for relations in documents:
            for relation in relations:
                if isinstance(relation, WrittenRelation) and relation.roles != ("arg2", "arg1"):
                    orders.setdefault(relation.label, relation.roles)
        if self.scheme:
            for label, roles in self.scheme.relations.items():
                orders[label] = tuple(role.lower() for role in roles)
        self._role_orders = orders

    def _directions(self, relation: Annotation) -> list[Sequence[Annotation]]:
        """Return a relation's ends from first to second, and if it is symmetric also from second to first."""
        as_written = relation.arguments
        if self.scheme and relation.label in self.scheme.symmetric:
            return [as_written, as_written[::-1]]
        if self._is_written_backwards(relation):
            return [as_written[::-1]]
        return [as_written]

    def _is_written_backwards(self, relation: Annotation) -> bool:
        """Whether its second end was written first, as in `Arg2:T1 Arg1:T2`."""
        if not isinstance(relation, WrittenRelation):
            return False
        first_role, second_role = relation.roles
        if first_role == second_role:
            return False
        turned_round = (second_role, first_role)
        return turned_round == ("arg1", "arg2") or turned_round == self._role_orders.get(relation.label)

    def place(self, annotation: Annotation) -> Hashable:
        """Return the type and span of both ends, in order. A symmetric relation has one place for both orders."""
        places = []
        for first, second in self._directions(annotation):
            places.append((same_entity(first), same_entity(second)))
        return min(places)

    @cached_property
    def criteria(self) -> list[Criterion]:
        return [Criterion("exact", self._match_exact), Criterion("lenient", self._match_lenient)]

    def _match_exact(self, gold: Sequence[Annotation], predicted: Sequence[Annotation]) -> Pairs:
        return match_equal(gold, predicted, lambda relation: (relation.label, self.place(relation)))

    def _match_lenient(self, gold: Sequence[Annotation], predicted: Sequence[Annotation]) -> Pairs:
        """Pair as many relations as possible whose labels and end types are equal, and whose ends both overlap."""
        # Each prediction with its first and second end, once for each direction that it may be read in.
        directed = []
        for prediction in predicted:
            for first, second in self._directions(prediction):
                directed.append((prediction, first, second))
        first_ends = SpanIndex([first for _prediction, first, _second in directed])

        def candidates(gold_relation: Annotation) -> list[Annotation]:
            gold_first, gold_second = self._directions(gold_relation)[0]
            gold_labels = (gold_relation.label, gold_first.label, gold_second.label)
            found = []
            for position in first_ends.overlapping(gold_first):
                prediction, first, second = directed[position]
                if (prediction.label, first.label, second.label) == gold_labels and overlap(second, gold_second):
                    found.append(prediction)
            return found

        return match_most(gold, candidates)


def _as_end(span: Span) -> Entity:
    return Entity(span.type, span.start, span.end, fragments=span.fragments)
