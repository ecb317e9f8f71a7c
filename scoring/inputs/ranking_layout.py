"""Where queries and judgments are among the files of a retrieval task."""

from collections.abc import Sequence

from scoring.formats.rankings import Rankings
from scoring.formats.readers.trec import is_run, read_topics
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import OneFileLayout
from scoring.inputs.names import DocumentGroup
from scoring.inputs.roles import Roles
from scoring.limits import Limits
from scoring.problems import ProblemCollector
from scoring.text import tidy

# Topics have such a word in their name. Nothing else tells them from a collection, which may be a table too.
_TOPIC_WORDS = ("topic", "queries", "query", "question")


class RankingLayout(OneFileLayout):
    """The judgments name the scored queries. Topics beside them give the texts, and their other queries are background.

    A check therefore cannot tell a team which queries are judged.
    """

    def __init__(self, format: Rankings) -> None:
        super().__init__(format)
        self.dataset_extensions = (*format.extensions, "jsonl", "xml")
        self._unjudged: dict[DocumentGroup, set[str]] = {}

    def _candidates(self, files: Sequence[SourceFile]) -> list[SourceFile]:
        named = [file for file in files if _is_named_like_topics(file) or "qrel" in file.name.lower()]
        return list(dict.fromkeys([*super()._candidates(files), *named]))

    def _find_text_files(self, candidates: list[SourceFile]) -> list[SourceFile]:
        found = super()._find_text_files(candidates)
        if found:
            return found
        if len(candidates) > 1:
            candidates = [file for file in candidates if _is_named_like_topics(file)]
        return [file for file in candidates if read_topics(tidy(file.text()))]

    def find_topics(self, inputs: Sequence[SourceFile], roles: Roles) -> dict[SourceFile, dict[str, str]]:
        """Return those of the inputs that hold topics, each with its queries' texts by their ids."""
        found = {}
        for file in inputs:
            is_topics = len(roles.inputs) == 1 or _is_named_like_topics(file)
            if is_topics and not self._has_answers(file) and (topics := read_topics(tidy(file.text()))):
                found[file] = topics
        return found

    def add_inputs(self, groups: Sequence[DocumentGroup], roles: Roles) -> None:
        inputs = [*roles.inputs, *roles.background] or roles.unnamed
        topics: dict[str, str] = {}
        for topics_of_file in self.find_topics(inputs, roles).values():
            topics |= topics_of_file
        if len(groups) == 1:
            self._unjudged[groups[0]] = set(topics).difference(groups[0].texts)
        for group in groups:
            queries = sorted({*group.texts, *self._unjudged.get(group, ())})
            group.texts = {query: topics.get(query, "") for query in queries}

    def pair_gold(
        self, groups: dict[DocumentGroup, SourceFile], files: Sequence[SourceFile], problems: ProblemCollector
    ) -> dict[DocumentGroup, SourceFile]:
        for group in groups:
            group.background = self._unjudged.get(group, ())
        return super().pair_gold(groups, files, problems)

    def _choose_run_files(self, candidates: list[SourceFile], groups: Sequence[DocumentGroup]) -> list[SourceFile]:
        runs = [file for file in candidates if is_run(tidy(file.text()))]
        return runs or super()._choose_run_files(candidates, groups)

    def _largest_plausible_run(self, groups: Sequence[DocumentGroup], limits: Limits) -> int:
        # A query of three words has a thousand lines.
        return limits.unpacked_bytes


def _is_named_like_topics(file: SourceFile) -> bool:
    return any(word in file.name.lower() for word in _TOPIC_WORDS)
