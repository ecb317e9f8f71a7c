import pytest

import scoring
from tests.world import named, work


@pytest.mark.parametrize(
    ("template", "task", "opens"),
    [
        ("i2b2-2010", "concepts", "test-data"),
        ("i2b2-2010", "assertions", "concepts-due"),
        ("i2b2-2010", "relations", "assertions-due"),
        ("n2c2-2022", "b", "ab-open"),
    ],
)
def test_the_worker_stores_the_engines_score_with_what_it_rests_on(site, template, task, opens):
    world = site.starter(template)
    team = world.team("Heron")
    world.go(opens)
    run = world.submit(team, task)
    work()
    run.refresh_from_db()
    gold = {folder.name: folder for folder in world.gold_folders(task)}
    content = scoring.NamedFile("run.zip", named(world.run_bytes(task)))
    expected = scoring.load_gold(run.task.format, gold, run.task.options).score(content)
    assert 0 < run.evaluation.f1 == expected.overall.f1 < 1
    assert run.evaluation.signature == expected.signature
    assert {version.dataset.name for version in run.evaluation.gold.all()} == set(gold)
    assert run.evaluations.count() == 1
