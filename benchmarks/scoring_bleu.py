"""`compare` with BLEU on 9 runs of 2,000 segments, against `sacrebleu --paired-bs`. Exits 1 if too slow."""

import json
import sys
import tempfile
from itertools import accumulate
from pathlib import Path
from random import Random
from string import ascii_lowercase

from scoring_support import COMMAND, measure, verdict

RUNS = 9
SEGMENTS = 2_000
REPETITIONS = 10_000
VOCABULARY = 20_000


class Language:
    """Invented words with Zipf's frequencies. As in news, a sentence has about 22, of five letters."""

    def __init__(self) -> None:
        self._chance = Random(0)
        self._words = []
        for rank in range(VOCABULARY):
            length = self._chance.randint(2, 4) if rank < 50 else self._chance.randint(3, 9)
            self._words.append("".join(self._chance.choices(ascii_lowercase, k=length)))
        self._weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def word(self) -> str:
        (word,) = self._chance.choices(self._words, cum_weights=self._weights)
        return word + "," if self._chance.random() < 0.06 else word

    def sentence(self) -> list[str]:
        return [self.word() for _ in range(self._chance.randint(5, 39))]

    def translation(self, sentence: list[str], skill: float) -> list[str]:
        return [word if self._chance.random() < skill else self.word() for word in sentence]


def write(path: Path, sentences: list[list[str]]) -> Path:
    path.write_text("".join(" ".join(words).capitalize() + ".\n" for words in sentences))
    return path


def main(folder: Path) -> int:
    language = Language()
    sentences = [language.sentence() for _ in range(SEGMENTS)]
    reference = write(folder / "reference.txt", sentences)
    runs = []
    for number in range(RUNS):
        translations = [language.translation(sentence, 0.7 - number / 100) for sentence in sentences]
        runs.append(write(folder / f"run-{number}.txt", translations))

    repetitions = str(REPETITIONS)
    ours = measure([*COMMAND, "compare", "texts", reference, *runs, "--lines", "--json", "--repetitions", repetitions])
    sacrebleu = [sys.executable, "-m", "sacrebleu", reference, "-i", *runs, "-m", "bleu", "--quiet"]
    theirs = measure([*sacrebleu, "--paired-bs", "--paired-bs-n", repetitions, "--format", "json"])
    comparison = json.loads(ours.output)
    expected = sorted((system["BLEU"]["score"] for system in json.loads(theirs.output)), reverse=True)
    assert all(abs(run["score"] - score) < 1e-6 for run, score in zip(comparison["runs"], expected, strict=True))

    print(f"{RUNS} runs of {SEGMENTS:,} segments, {REPETITIONS:,} repetitions, as whole processes")
    labels = (f"sharedtask, six measures and {len(comparison['pairs'])} pairs", f"sacrebleu, BLEU and {RUNS - 1} pairs")
    for label, cost in zip(labels, (ours, theirs), strict=True):
        print(f"  {label}: {cost.cpu_seconds:.1f} CPU s, {cost.wall_seconds:.1f} s, {cost.megabytes:.0f} MB")
    ratio = theirs.cpu_seconds / ours.cpu_seconds
    return 0 if verdict(f"at least 5 times faster ({ratio:.1f})", ratio >= 5) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(main(Path(name)))
