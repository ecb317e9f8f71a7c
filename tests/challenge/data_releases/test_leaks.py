"""The rule against early answers judges content, and what is in doubt stays on the server."""

import pytest
from django.core.management import CommandError, call_command

from tests.challenge.data_releases.hosting import (
    LABELS,
    WORDS,
    brat_notes,
    dataset,
    fetch,
    host,
    release,
    table,
    task,
    unzipped,
    write,
)
from tests.organizer import Admin


def refusal(site, files, *parts):
    with pytest.raises(CommandError) as refused:
        call_command("load", write(site, files, *parts))
    return str(refused.value)


def released(site, files, format):
    world = host(site, files, dataset("test"), release("texts"), task("main", format))
    return world, unzipped(fetch(world, world.team("Heron"), "texts"))


def test_a_key_that_is_a_dataset_of_its_own_is_refused(site):
    files = {"test.csv": table(), "key.csv": table("id,label")}
    datasets = dataset("test", "test.csv") + dataset("key", "key.csv")
    message = refusal(site, files, datasets, release("early", "key", ["labels"]), task("main", "labels"))
    assert "Dataset “key” has the ids of 6 of the task's documents, with the same answers: 1, 2, 3" in message
    assert "Take that dataset out of the release" in message


def test_another_column_with_the_same_answers_is_refused(site):
    rows = [f"{number},Invented note {number},{number % 2},{['no', 'yes'][number % 2]}\n" for number in range(20)]
    files = {"test.csv": "id,text,label,name\n" + "".join(rows)}
    test = dataset("test", "test.csv", 'input_columns = ["text"]\nanswer_columns = ["label", "name"]')
    main = task("main", "labels", more='options = { column = "label" }')
    message = refusal(site, files, test, release("r", files=["answers:name"]), main)
    assert "carries the answers of dataset “test”" in message


def test_training_rows_that_are_also_numbered_from_one_are_released(site):
    other_labels = LABELS[1:] + LABELS[:1]
    files = {"test.csv": table("id,label"), "train.csv": table(words=WORDS[::-1], labels=other_labels)}
    datasets = dataset("test", "test.csv") + dataset("train", "train.csv")
    world = host(site, files, datasets, release("training", "train", ["txt", "answers"]), task("main", "labels"))
    assert b"fern note,no" in unzipped(fetch(world, world.team("Heron"), "training"))["train/train.csv"]


def test_test_notes_with_other_line_breaks_in_the_training_data_are_refused(site):
    files = brat_notes()
    for path, content in brat_notes("train").items():
        files[path.replace("train/", "train/x-")] = content.replace("\n", " ") if path.endswith("txt") else content
    parts = [dataset("test"), dataset("train"), release("training", "train", ["txt", "ann"])]
    message = refusal(site, files, *parts, task("main", "brat-entities"))
    assert "Dataset “train” has the texts of 4 of the task's documents, with their answers: apple, birch" in message
    assert "Upload a version of “train” without those documents" in message


def test_stray_quotes_take_no_label_into_a_release(site):
    rows = 'id\ttext\tlabel\n1\t"I quit, he said\tno\n2\tA pack a day\tyes\n3\tHeight 5\' 9"\tyes\n4\tNever\tno\n'
    _, files = released(site, {"test/t.tsv": rows}, "labels")
    assert b"A pack a day" in files["test/t.tsv"]
    assert b"yes" not in files["test/t.tsv"]


def test_a_conll_file_with_a_blank_token_goes_out_without_its_tags(site):
    gold = {"test/a.txt": "Ada B-PER\nran O\n", "test/b.txt": "a\tO\n\u3000\tO\nOslo\tB-LOC\n"}
    _, files = released(site, gold, "conll")
    assert b"Oslo" in files["test/b.txt"]
    assert b"B-" not in files["test/a.txt"] + files["test/b.txt"]


def test_labels_beside_the_texts_stay_in_and_are_listed(site):
    gold = {
        "test/test.csv": "id,label\nx,yes\ny,no\n",
        "test/x.txt": "Lights up daily.",
        "test/y.txt": "Never has.",
        "test/test_labels.txt": "yes\nno\n",
    }
    world, files = released(site, gold, "labels")
    assert "test/x.txt" in files
    assert not any(b"yes" in content for content in files.values())
    page = Admin.of(world).read(f"releases/{world.challenge.releases.get().pk}/")
    assert "test/test_labels.txt" in page.partition("Left out")[2]


def test_a_release_of_bare_ids_is_refused_with_the_columns_that_it_would_drop(site):
    files = {"test.csv": "id,Assessment,Plan,label\n1,Invented one,Rest,Direct\n2,Invented two,Walk,Neither\n"}
    assert "Assessment" in refusal(site, files, dataset("test", "test.csv"), release("texts"), task("main", "labels"))


def test_entities_reveal_an_entity_task_and_not_a_relation_task(site):
    files = brat_notes() | brat_notes("entities", relations=False)
    parts = [dataset("test"), dataset("entities"), release("given", "entities", ["txt", "ann"])]
    assert "Dataset “entities” has the texts" in refusal(site, files, *parts, task("main", "brat-entities"))
    world = host(site, files, *parts, task("main", "brat-relations"))
    assert fetch(world, world.team("Heron"), "given").status_code == 200


@pytest.mark.parametrize("kind", ["answers", "ann", "ann:entities"])
def test_each_kind_that_holds_the_entities_is_refused_early(site, kind):
    message = refusal(site, brat_notes(), dataset("test"), release("r", files=[kind]), task("main", "brat-entities"))
    assert "It carries the answers of dataset “test”, which the task is scored on, such as those for apple" in message


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("kit/baseline.csv", table("id,label", labels=["no"] * 6), "would score as a run"),
        ("kit/docs/notes.md", table(), "is the answer file test.csv"),
    ],
)
def test_an_attachment_with_answers_is_refused_early(site, path, content, cause):
    kit = '[releases.kit]\nattachments = ["kit/"]\nat = "start"\n'
    files = {"test.csv": table(), "kit/README.md": "Read me.", path: content}
    message = refusal(site, files, dataset("test", "test.csv"), kit, task("main", "labels"))
    assert "In attachment “kit”" in message
    assert cause in message


@pytest.mark.parametrize(("status", "is_named"), [("public", True), ("draft", False)])
def test_another_challenges_release_is_a_warning_that_names_it_only_if_visible(site, status, is_named):
    site.load(write(site, brat_notes(), dataset("test"), release("all", files=["ann"]), slug="former", status=status))
    world = host(site, brat_notes(), dataset("test"), release("texts"), task("main", "brat-entities"))
    page = Admin.of(world).read("readiness/")
    assert "carries answers for 4 of the documents of task “main”" in page
    assert ("former" in page, "“all”" in page) == (is_named, is_named)
