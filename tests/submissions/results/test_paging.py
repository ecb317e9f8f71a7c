"""Long tables are shown a page at a time."""

from django.http import QueryDict

from submissions.presenters.results import paging
from submissions.presenters.results.cells import Column
from submissions.presenters.results.lazy_rows import LazyRows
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
    assert shown.pagers[0].total == 100
    assert len(shown.html()) < 1.1 * paging.MOST_PROSE_BYTES


def test_a_wide_table_is_cut_into_squares_that_keep_the_names_of_their_rows():
    columns = [Column("team", "Team"), *(Column(str(at), str(at), "count") for at in range(1000))]
    rows = LazyRows(1000, lambda row: [f"Team {row}", *range(row, row + 1000)])
    page = Page([Section("all", "All", [Sheet("matrix", "Matrix", columns, rows)])])
    [shown] = paging.paginate(page, QueryDict("page-matrix=2&columns-matrix=20")).sheets
    assert [pager.position for pager in shown.pagers] == ["Rows 51–100 of 1,000", "Columns 951–1,000 of 1,000"]
    assert [column.key for column in shown.columns[:2]] == ["team", "950"]
    assert shown.rows[0] == ["Team 50", *range(1000, 1050)]
