"""CSV, LaTeX and the bundle."""

import codecs
import csv
import html
import io
import json
import re
import shutil
import subprocess
import sys

import pytest

from scoring.cli.recompute import main as recompute
from submissions.presenters.results.cells import Cell, Column
from submissions.presenters.results.latex import as_latex
from submissions.presenters.results.sheets import Sheet
from tests.submissions.results.contest import start_contest, unzipped, zipped
from tests.world import work

NAMES = ['=SUM(A1), "x"', r"\end{table} 50% & $_#^~{", "<b>Zoë</b> Łoś 東京 🙂", "[1] *"]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")


@pytest.fixture
def odd_names(contest):
    contest.enter(**dict(zip(NAMES, [19, 18, 17, 7], strict=True)))
    contest.finish()
    return contest


def compile_latex(folder, source):
    (folder / "paper.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=60)
    assert done.returncode == 0 and (folder / "paper.pdf").exists(), done.stdout[-2000:]


def test_team_names_stay_text_in_pages_and_csv(odd_names):
    response = odd_names.route("results.csv")
    rows = list(csv.DictReader(io.StringIO(response.text)))
    assert [row["team"] for row in rows] == ["'" + NAMES[0], *NAMES[1:]]
    assert (rows[0]["track"], rows[0]["rank"], rows[0]["f1"]) == ("all", "1", "0.95")
    assert odd_names.page("?download=leaderboard.csv").content == response.content
    matrix = odd_names.page("significance/?download=matrix-all.csv").text
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(matrix)) for cell in row)
    assert not any("<b>" in odd_names.page(page).text for page in ["", "significance/", "compare/", "analysis/"])
    assert (
        odd_names.page("?download=nothing.csv").status_code
        == odd_names.page("?download=leaderboard.pdf").status_code
        == 404
    )


@needs_latex
def test_latex_compiles_alone_and_inside_a_paper(odd_names, tmp_path):
    source = odd_names.route("results.tex").text
    assert r"\toprule" in source and r"Zo\"{e}" in source and "0.9500" in source and "P-values" in source
    compile_latex(tmp_path, source)
    views = ["runs", "significance", "summary", "analysis", "compare", "systems", "corpus"]
    for view in views:
        (tmp_path / f"{view}.tex").write_bytes(odd_names.route(f"results.tex?view={view}").content)
    inputs = "".join(rf"\input{{{view}}}\clearpage" for view in views)
    compile_latex(
        tmp_path, rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
    )


@needs_latex
def test_a_table_too_long_for_one_box_compiles(tmp_path):
    rows = [[f"Team {at}"] for at in range(2500)]
    compile_latex(tmp_path, as_latex([Sheet("long", "Long", [Column("team", "Team")], rows)]))


@needs_latex
@pytest.mark.parametrize("options", ["", "twocolumn"])
def test_wide_tables_fit_a_paper_in_type_of_8_points_or_more(tmp_path, options):
    teams = [f"{number}. Wollongong Medical NLP" for number in range(1, 16)]
    p_columns = [Column(team, str(number), "p") for number, team in enumerate(teams, 1)]
    matrix = [[team, *[Cell(0.0001, mark="*")] * 15] for team in teams]
    prose_columns = [Column(name, name, "prose") for name in ("Affiliation", "Architecture", "Description")]
    texts = [["W" * 80, "An invented institute", "東京" * 9, "Some invented words. " * 60]] * 3
    sheets = [
        Sheet("matrix", "P-values", [Column("team", "Team"), *p_columns], matrix),
        Sheet("systems", "Systems", [Column("team", "Team"), *prose_columns], texts),
        Sheet("ticks", "Ticks", [Column("team", "Team"), Column("ahead", "2", "tick")], [["A", True], ["B", False]]),
    ]
    (tmp_path / "tables.tex").write_text(as_latex(sheets, "tiny-"), encoding="ascii")
    preamble = rf"\pdfcompresslevel=0 \documentclass[{options}]{{article}}\usepackage{{booktabs}}"
    compile_latex(tmp_path, preamble + r"\begin{document}\input{tables}\end{document}")
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert "Overfull" not in log and "too large" not in log
    pdf = (tmp_path / "paper.pdf").read_bytes()
    assert min(map(float, re.findall(rb"/F\d+ ([\d.]+) Tf", pdf))) > 7.9
    assert not re.search(rb"\n0\.\d+ 0 0 0\.\d+ \S+ \S+ cm", pdf)  # Nothing is scaled.
    assert r"\newlabel{tab:tiny-matrix}" in (tmp_path / "paper.aux").read_text()


def test_csv_keeps_its_columns_in_place_and_says_what_it_holds(odd_names):
    response = odd_names.route("results.csv")
    header, first, second, *_ = csv.reader(io.StringIO(response.text))
    assert header[:7] == ["track", "rank", "team", "run", "precision", "recall", "f1"] and header[-1] == "about"
    assert "edition 1" in first[-1] and "best run" in first[-1] and second[-1] == ""
    assert 'filename="tiny-main-edition-1-leaderboard-best-runs.csv"' in response["Content-Disposition"]
    link = html.unescape(re.search(r'href="([^"]*\.csv[^"]*)"', odd_names.page().text)[1])
    assert odd_names.page(link).content.startswith(codecs.BOM_UTF8 + b"rank,")
    assert odd_names.route("results.csv?excel=1").content == codecs.BOM_UTF8 + response.content


def test_the_command_recomputes_every_figure_and_notices_a_wrong_one(site, tmp_path, capsys):
    contest = start_contest(site, more='above_mean_only = true\noptions = { average = "macro" }')
    contest.enter(Ash=19, Beech=17, Cherry=2)
    contest.enter(Ash=11)
    contest.baseline(10)
    contest.finish()
    assert "Macro F1" in contest.page().text and "their means" in contest.page("analysis/").text
    path = tmp_path / "bundle.zip"
    path.write_bytes(contest.route("bundle.zip").content)
    command = [sys.executable, "-m", "sharedtask", "recompute", path, "--json"]
    figures = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["figures"]
    recomputed = {figure["name"]: figure["recomputed"] for figure in figures}
    (pair,) = contest.route("significance/").json()["tracks"]["all"]
    assert recomputed["Ash (run 1) against Beech (run 1): p_holm"] == pair["p_holm"]
    assert recomputed["Ash (run 1): f1"] == contest.ranks()[0][2]
    assert recomputed["all: mean"] == contest.route().json()["summary"]["all"]["mean"]

    files = unzipped(path.read_bytes())
    manifest = json.loads(files["results.json"])
    manifest["tracks"]["all"]["pairs"][0]["p"] = 0.01
    path.write_bytes(zipped(files | {"results.json": json.dumps(manifest)}))
    assert recompute(["recompute", str(path)]) == 1
    assert "Ash (run 1) against Beech (run 1): p: published 0.01" in capsys.readouterr().out


@pytest.mark.parametrize("content", [None, b"no zip", zipped({"a.txt": ""}), zipped({"results.json": "[]"})])
def test_the_command_refuses_what_is_no_bundle(tmp_path, capsys, content):
    path = tmp_path / "bundle.zip"
    if content:
        path.write_bytes(content)
    assert recompute(["recompute", str(path)]) == 1
    assert str(path) in capsys.readouterr().err


def test_the_bundle_waits_for_every_task_on_the_same_notes(site):
    second = '[tasks.second]\nformat = "labels"\ndatasets = ["test"]\nopens = "start"\ndue = "gold"'
    contest = start_contest(site, more=second)
    contest.enter(Ash=18)
    contest.finish()
    assert contest.route("bundle.zip").json()["code"] == "held"
    assert contest.route("bundle.zip", contest.organizer).status_code == 200
    contest.go("gold")
    work()
    assert contest.route("bundle.zip").status_code == 200
