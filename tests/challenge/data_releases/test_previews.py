"""An organizer's look at the first rows or lines of a dataset is in the export for the data's owner."""

import pytest

from tests.challenge.data_releases.hosting import dataset, host, release, table, task
from tests.challenge.test_access_export import columns, export
from tests.organizer import Admin


@pytest.mark.parametrize("page", ["releases/{release}/", "datasets/{dataset}/parts/"])
def test_a_look_at_the_first_lines_is_exported_once(site, page):
    world = host(site, {"test.csv": table()}, dataset("test", "test.csv"), release("texts"), task("main", "labels"))
    path = page.format(release=world.challenge.releases.get().pk, dataset=world.challenge.datasets.get().pk)
    for _again in range(2):
        assert "An invented apple note" in Admin.of(world).read(path)
    assert columns(export(world), "event", "contents") == [("first lines viewed", "test v1")]
