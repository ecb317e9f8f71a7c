from django.db import models
from django.db.models import Q

from challenge.models import Job
from submissions.models.evaluations import Evaluation


class EditionQuerySet(models.QuerySet["Edition"]):
    def published(self) -> "EditionQuerySet":
        return self.exclude(number=None)

    def drafts(self) -> "EditionQuerySet":
        """Select the editions that have no number yet. A task has one at most."""
        return self.filter(number=None)

    def without_details(self) -> "EditionQuerySet":
        """Defer the large columns, each of which only one page needs."""
        return self.defer("tests", "differences", "pair_tests", "analysis", "counts")

    def without_content(self) -> "EditionQuerySet":
        """Defer all that a build stores, the leaderboard too."""
        return self.without_details().defer("board")


class Edition(Job):
    """One state of a task's results. A task's draft is rebuilt as its inputs change; a published edition never is.

    `services/results/content.py` writes the JSON columns, and `Board` reads them. Every later release must read what
    is stored here, so keys are only added. A run is named by its key, which is its place among the edition's runs.

    `board` has the method, a summary of each track, and under "entries" the fields of each `BoardRow`, best first::

        {"final": true, "metric": "F1", "signature": "...", "secondary": [], "documents": 40, "gold": ["..."],
         "method": "bootstrap", "repetitions": 10000, "seed": 2010,
         "tracks": [{"name": "all", "teams": 2, "mean": 0.85, "median": 0.85, "deviation": 0.07,
                     "close_to_winner": ["2"]}],
         "entries": [{"key": "1", "team": "Ash", "rank": 1, "f1": 0.9, "interval": [0.86, 0.94], ...}, ...]}

    Since release 0.1, an entry also has `score` and `scores`, and `board` has the `measures`, of which the first ranks,
    and the traits of the evidence that `Board` lists. `f1` is None in a format that matches no items.

    `board` also has the `units` that the tests draw from, and under "votes" the row of each track's majority vote.
    A track's summary has `repetitions` if its p-values had more than the intervals.

    `tests` has, for each track with a team, each team's share of the resamples at rank 1, 2 and so on::

        {"all": {"ranks": {"1": [0.96, 0.04], "2": [0.04, 0.96]}}}

    A track with too many teams for a live leaderboard to test has no entry there, and no "close_to_winner".

    `pair_tests` is a numpy .npz file. Its `keys` are those of the resampled runs, best first. Its `figures` has a row
    for every two of them, in the order (0, 1), (0, 2), … (1, 2), …: the difference, the ends of its interval, p, and
    Holm's p, which is NaN unless the two are teams of one track.

    Release 0.1 stored the pairs as JSON. There each track of `tests` has "pairs", such as `[["1", "2", 0.1,
    [-0.01, 0.2], 0.07, 0.07]]`, and `differences` has [low, high, p] for every two runs: `{"1:2": [-0.01, 0.2, 0.07]}`.

    `analysis` is `{"top": {TRACK: ...}, "corpus": ...}`, with what `analyse` and `describe_corpus` return.
    Since release 0.1, `board` lists the "subsets" that it can be filtered by, each as [dataset, column, value], and
    `analysis` has the leaderboard's "subset_scores" on each of them, as `score_subsets` returns them.

    `pseudonyms` maps a team's id to a pseudonym that it took after this edition: `{"7": "Team K"}`.

    `unlisted` has the keys of the runs that it listed, and that a later edition has hidden: `["4", "6"]`.
    """

    task = models.ForeignKey("challenge.Task", models.PROTECT, related_name="editions")
    number = models.PositiveIntegerField(null=True, blank=True, help_text="Given when it is published.")
    note = models.TextField(blank=True, help_text="Public: what was corrected.")
    evaluations = models.ManyToManyField(Evaluation, related_name="editions")
    created_at = models.DateTimeField()
    built_at = models.DateTimeField(null=True, blank=True)
    published_at = models.DateTimeField(null=True, blank=True)
    announced = models.BooleanField(default=False)

    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of the inputs that it was built from.")
    wanted = models.CharField(max_length=64, blank=True, help_text="Of the inputs when it was last queued.")
    checked = models.CharField(max_length=64, blank=True, help_text="What the worker's round last saw.")
    build = models.CharField(max_length=32, blank=True, help_text="Random, and new with every build.")

    board = models.JSONField(default=dict, help_text="The runs with their names, scores and ranks.")
    tests = models.JSONField(default=dict, help_text="By track: the pairs of teams, and the distribution of ranks.")
    differences = models.JSONField(default=dict, help_text="For every two runs, their interval and p.")
    pair_tests = models.BinaryField(default=bytes, help_text="The tests of every two runs, as numpy arrays.")
    analysis = models.JSONField(default=dict, help_text="The top teams' breakdowns, and the corpus tables.")
    counts = models.BinaryField(default=bytes, help_text="A zip of per-document counts without names.")
    pseudonyms = models.JSONField(default=dict, help_text="By team: those that later editions brought.")
    unlisted = models.JSONField(default=list, help_text="The runs that later editions hid.")

    objects = EditionQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["task", "number"], name="one_edition_per_number"),
            models.UniqueConstraint(fields=["task"], condition=Q(number=None), name="one_draft_per_task"),
            models.CheckConstraint(
                condition=Q(number=None, published_at=None) | Q(number__isnull=False, published_at__isnull=False),
                name="published_editions_have_a_number",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.task}, edition {self.number or 'in preparation'}"


class StoredBundle(models.Model):
    """A published edition's bundle, kept from its first download on. It can be made again, so backups leave it out."""

    edition = models.OneToOneField(Edition, models.CASCADE, primary_key=True, related_name="+")
    made_from = models.CharField(max_length=64, help_text="A hash of the edition's build, and of what is hidden in it.")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Bundle of {self.edition}"
