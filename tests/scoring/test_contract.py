from scoring import available_formats
from scoring.contract import FormatContract

for name in available_formats():
    title = "Test" + name.title().replace("-", "")
    globals()[title] = type(title, (FormatContract,), {"format_name": name})


class TestMacroAveragedLabels(FormatContract):
    format_name = "labels"
    options = {"average": "macro", "classes": ["smoker", "non-smoker"]}


class TestSeveralLabels(FormatContract):
    format_name = "labels"
    options = {"multi": True, "rank_by": "accuracy"}


class TestTuplesWithKeyColumns(FormatContract):
    format_name = "tuples"
    options = {"key_columns": ["label", "start", "end"]}


class TestEventsWithAScheme(FormatContract):
    format_name = "brat-events"
    options = {"scheme": "sdoh"}
