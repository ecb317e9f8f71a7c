"""The tests that every format must pass, on its own `sample`. A plug-in runs them with pytest:

class TestMyFormat(FormatContract):
    format_name = "my-format"
"""

import io
import json
import random
import zipfile
from collections.abc import Iterator, Mapping
from math import isclose
from typing import Any, ClassVar

from scoring.analysis import breakdowns, confusion
from scoring.analysis.significance import TESTS, compare_evidence
from scoring.evaluation.evidence import Evidence
from scoring.evaluation.results import Score
from scoring.evaluation.tasks import Gold, Texts, load_gold, load_texts
from scoring.format import Format
from scoring.formats import get_format
from scoring.inputs.datasets import describe_dataset, release_files
from scoring.inputs.sources import NamedFile
from scoring.problems import InputError
from scoring.ranking import TOLERANCE, merit

_DAMAGED_COPIES = 100


def zipped(files: Mapping[str, str | bytes], name: str = "files.zip") -> NamedFile:
    """Return a source that is a zip, in memory, of these paths and contents."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return NamedFile(name, buffer)


class FormatContract:
    """Subclass it in a test module, and set `format_name` and any `options`."""

    format_name: ClassVar[str]
    options: ClassVar[Mapping[str, Any]] = {}

    @property
    def format(self) -> Format:
        return get_format(self.format_name, self.options)

    def gold(self) -> Gold:
        return load_gold(self.format_name, zipped(self.format.sample.gold), self.options)

    def released_texts(self) -> Texts:
        files = dict(release_files(zipped(self.format.sample.gold), ["txt"]))
        return load_texts(self.format_name, zipped(files), self.options)

    def score(self) -> Score:
        return self.gold().score(zipped(self.format.sample.run))

    def test_describes_itself(self) -> None:
        format = self.format
        assert format.title.strip() and format.guide.strip(), "A format needs a title and a guide."
        assert format.run_kind in format.answer_kinds, "The gold's own kind of file reveals the answers."
        assert "txt" not in format.answer_kinds, "The kind txt is what is released before the deadline."

    def test_sample_scores_as_stated(self) -> None:
        score = self.score()
        sample = self.format.sample
        assert sample.counts or sample.scores, "The sample must state its counts or its scores."
        for name, stated in (sample.scores or {}).items():
            found = score.scores[name]
            assert found is not None and isclose(found, stated, abs_tol=10**-score.measure.decimals), score.scores
        if score.counts is None:
            return
        overall = score.overall
        assert (overall.gold, overall.predicted, overall.correct) == self.format.sample.counts, overall
        assert 0 < overall.f1 < 1, "The sample run should be partly right, to exercise both cases."

    def test_gold_is_perfect_against_itself(self) -> None:
        gold = self.gold()
        assert not gold.problems, gold.problems
        for score in (gold.score_itself(), gold.score(zipped(self.format.sample.gold))):
            if score.counts:
                assert all(metrics.f1 == 1 for metrics in (score.overall, *score.secondary.values())), score.as_dict()

    def test_no_measure_prefers_the_sample_run_to_the_gold(self) -> None:
        best = self.gold().score_itself()
        partly_right = self.score()
        for measure in partly_right.evidence.measures:
            of_gold = merit(best.scores[measure.name], measure.higher_is_better)
            of_run = merit(partly_right.scores[measure.name], measure.higher_is_better)
            assert of_gold >= of_run - TOLERANCE, f"Check the direction of {measure.name}."
        assert best.score != partly_right.score, "The sample run should be partly wrong."

    def test_untidy_run_scores_the_same(self) -> None:
        for encoding in ("utf-8-sig", "utf-16"):
            files = {}
            for path, content in self.format.sample.run.items():
                with_blank_line = "\n" + content.rstrip()
                files[f"out\\{path.upper()}"] = with_blank_line.replace("\n", " \r\n").encode(encoding)
            untidy = self.gold().score(zipped({**files, "__MACOSX/._out": b"\0\5", "notes.pdf": b"%PDF"}))
            message = f"Saved by Windows in {encoding}, the run scores differently."
            assert untidy.evidence == self.score().evidence, message

    def test_dataset_is_recognized(self) -> None:
        dataset = describe_dataset(zipped(self.format.sample.gold))
        assert not dataset.problems, dataset.problems
        assert {"txt", self.format.run_kind} <= dataset.kinds, dataset.kinds
        assert len(dataset.documents) == len(self.gold().documents), dataset.documents

    def test_text_release_holds_no_answers(self) -> None:
        release = zipped(dict(release_files(zipped(self.format.sample.gold), ["txt"])))
        assert not describe_dataset(release).kinds & self.format.answer_kinds, "The release has answers."
        try:
            load_gold(self.format_name, release, self.options)
        except InputError:
            return
        raise AssertionError("The text-only release can be loaded as gold.")

    def test_text_release_is_enough_to_check_a_run(self) -> None:
        run = zipped(self.format.sample.run)
        check = self.released_texts().check(run)
        assert check.ok, check.problems
        assert check == load_texts(self.format_name, zipped(self.format.sample.gold), self.options).check(run)

    def test_damaged_runs_get_problems_and_the_check_agrees_with_scoring(self) -> None:
        gold, texts = self.gold(), self.released_texts()
        for files in self._damaged_runs():
            check = texts.check(zipped(files))
            try:
                score = gold.score(zipped(files))
            except InputError as error:
                assert not check.ok, f"The check passed {files}, but scoring refused it: {error}"
                continue
            assert check.ok, f"The check refused {files}, but it was scored."
            json.dumps([score.as_dict(), score.evidence.to_json()], allow_nan=False)
            counts = score.counts
            if counts is None:
                continue
            for criterion in counts.criteria:
                metrics = counts.overall(criterion)
                assert metrics.correct <= min(metrics.gold, metrics.predicted), f"{criterion} is not one to one."

    def _damaged_runs(self) -> Iterator[dict[str, bytes]]:
        """Yield copies of the sample run, each with one file damaged at random. They are the same every time."""
        chance = random.Random(0)
        run = {path: content.encode() for path, content in self.format.sample.run.items()}
        for _ in range(_DAMAGED_COPIES):
            path = chance.choice(sorted(run))
            data = run[path]
            start, end = sorted(chance.randrange(len(data) + 1) for _ in range(2))
            with_gap = data[:start] + data[end:]
            with_noise = data[:start] + chance.randbytes(2) + data[start + 1 :]
            stray = chance.choice([b"9", b"0", b"-", b" ", b"\t", b"\n", b'"'])
            with_stray_character = data[:start] + stray + data[start:]
            with_repeated_line = data + b"\n" + chance.choice(data.splitlines())
            yield {**run, path: chance.choice([with_gap, with_noise, with_stray_character, with_repeated_line])}

    def test_counts_can_be_stored_and_compared(self) -> None:
        evidence = self.score().evidence
        stored = json.loads(json.dumps(evidence.to_json(), allow_nan=False))
        assert Evidence.from_json(stored) == evidence, "Facets, statistics and a measure's fields must be plain values."
        for measure in evidence.measures:
            run = evidence.ranked_by(measure.name)
            for test in TESTS:
                comparison = compare_evidence({"a": run, "b": run}, test, repetitions=20)
                assert comparison.unranked or comparison.pairs[0].p == 1, comparison

    def test_tables_add_up(self) -> None:
        counts = self.score().counts
        if counts is None:
            assert self.score().evidence.statistics, "A format without criteria must give statistics."
            return
        for table in breakdowns(counts):
            for column in ("gold", "predicted", "correct"):
                total = sum(getattr(row.metrics, column) for row in table.rows)
                assert total == getattr(counts.overall(table.criterion), column), table
        if matrix := confusion(counts):
            assert sum(map(sum, matrix.cells)) + sum(matrix.missed) == counts.overall().gold, matrix
            assert min(matrix.missed + matrix.spurious) >= 0, matrix

    def test_alignment_agrees_with_the_counts(self) -> None:
        gold = self.gold()
        counts = self.score().counts
        if counts is None:
            alignments = [gold.align(zipped(self.format.sample.run), name) for name in gold.documents]
            assert any(alignment.gold and alignment.predicted for alignment in alignments), alignments
            return
        for name, metrics in counts.by_document().items():
            alignment = gold.align(zipped(self.format.sample.run), name)
            for side, total in ((alignment.gold, metrics.gold), (alignment.predicted, metrics.predicted)):
                marks = []
                for mark in side:
                    marks += [mark, *mark.arguments]
                statuses = [mark.status for mark in marks if mark.counted]
                assert (len(statuses), statuses.count("correct")) == (total, metrics.correct), alignment
                if self.format.has_spans:
                    assert all(0 <= mark.start < mark.end <= len(alignment.text) for mark in marks), alignment
