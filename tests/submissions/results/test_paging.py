"""Long tables are shown a page at a time."""

from django.http import QueryDict

from submissions.presenters.results import paging
from submissions.presenters.results.cells import Column
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.sheets import Sheet


def test_a_long_table_has_pages_and_downloads_whole(finished, monkeypatch):
    monkeypatch.setattr(paging, "MOST_ROWS", 2)
    first = finished.page("systems/").text
    assert "Beech" in first
    assert "Cherry" not in first
    assert 'href="?page-systems-all=2#page-systems-all"' in first

    second = finished.page("systems/?page-systems-all=2").text
    assert "Rows 3–3 of 3" in second
    assert "Cherry" in second
    assert "Beech" not in second

    whole = finished.page("systems/?page-systems-all=2&download=systems-all.csv").text
    assert all(team in whole for team in ("Ash", "Beech", "Cherry"))
    assert "Rows 1–2 of 3" in finished.page("systems/?page-systems-all=nonsense").text


def test_rows_of_long_texts_make_shorter_pages():
    rows = [["'" * 5000] for _ in range(100)]
    sheet = Sheet("systems", "Systems", [Column("description", "Description", "prose")], rows)
    [shown] = paging.paginate(Page([Section("all", "All", [sheet])]), QueryDict()).sheets
    assert shown.row_count == 100
    assert len(shown.html()) < 1.1 * paging.MOST_PROSE_BYTES
