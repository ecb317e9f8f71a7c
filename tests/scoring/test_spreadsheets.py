import pytest

from scoring.spreadsheets import guard_cell


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-1+1", "-1\n=1", "@SUM(A1)", "  =1+1", "\n=1+1", "\xa0=1", "\tname", "\rname"]
)
def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(text):
    assert guard_cell(text) == "'" + text


@pytest.mark.parametrize(
    "value", ["", " ", "Drug", "a=b", "non-smoker", "'=1", "-1", "+1", "-0.5", "-", -1, -0.25, None]
)
def test_other_text_and_numbers_stay_as_they_are(value):
    assert guard_cell(value) == value
