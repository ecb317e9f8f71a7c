from scoring.contract import FormatContract


class TestKeywords(FormatContract):
    format_name = "keywords"
