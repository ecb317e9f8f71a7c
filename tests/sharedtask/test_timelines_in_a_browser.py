"""Both real challenges from start to results, as a participant sees them."""

import zipfile

import pytest
from playwright.sync_api import expect

from submissions.models import Run
from tests.browser import sign_in, submit_run
from tests.world import lead_of, work

pytestmark = pytest.mark.slow


@pytest.fixture
def walk(page, live_server):
    class Walk:
        def start(self, world):
            self.world, self.user = world, lead_of(world.team("Heron"))
            self.signed_in_at = None

        def open(self, rest=""):
            return page.goto(live_server.url + self.world.url(rest))

        def read(self, rest):
            """With the browser's cookies, but without drawing the page, which is slow."""
            return page.request.get(live_server.url + self.world.url(rest)).text()

        def at(self, milestone, releases, forms, **shift):
            """Exactly these releases can be fetched, and exactly these tasks have a form."""
            self.world.go(milestone, **shift)
            now = self.world.at(milestone, **shift)
            if self.signed_in_at is None or (now - self.signed_in_at).days > 7:
                sign_in(page, live_server.url, self.user.email)
                self.signed_in_at = now
            challenge = self.world.challenge
            for release in challenge.releases.all():
                status = page.request.get(live_server.url + release.download_url).status
                assert status == (200 if release.name in releases else 403), release.name
            for task in challenge.tasks.all():
                assert self.read(f"tasks/{task.name}/").count('type="file"') == (task.name in forms), task.name
            self.open()
            offered = page.locator("[data-release]:has(a[data-download])").all()
            assert {each.get_attribute("data-release") for each in offered} == set(releases)

        def files_in(self, release):
            self.open()
            with page.expect_download() as download:
                page.locator(f"[data-release={release}] a[data-download]").click()
            names = zipfile.ZipFile(download.value.path()).namelist()
            return {f"{name.partition('/')[0]}.{name.rpartition('.')[2]}" for name in names if name != "SHA256SUMS"}

        def submit(self, task):
            self.open(f"tasks/{task}/")
            submit_run(page, self.world.run_bytes(task))
            work()

        def scores_shown(self):
            shown = []
            for run in Run.objects.all():
                text = ""
                for rest in [f"tasks/{run.task.name}/{tail}" for tail in ["", f"runs/{run.pk}/", "results/"]]:
                    text += self.read(rest)
                shown.append(f"{run.evaluation.f1:.4f}" in text)
            return shown

        def public_leaderboards(self):
            page.context.clear_cookies()
            for run in Run.objects.all():
                self.open(f"tasks/{run.task.name}/results/")
                row = page.get_by_role("row").filter(has_text="Heron").first
                for value in (run.evaluation.precision, run.evaluation.recall, run.evaluation.f1):
                    expect(row).to_contain_text(f"{value:.4f}")

    return Walk()


def test_i2b2_2010(walk, i2b2):
    walk.start(i2b2)
    walk.at("start", [], [], seconds=-1)
    walk.at("start", ["training-1"], ["practice"])
    assert walk.files_in("training-1") == {f"training-1.{kind}" for kind in ("txt", "con", "ast", "rel")}
    out = ["training-1", "training-2"]
    walk.at("test-data", out, ["practice"], seconds=-1)
    kinds = set()
    for opens, due, release, kind, task in [
        ("test-data", "concepts-due", "test-records", "txt", "concepts"),
        ("concepts-due", "assertions-due", "concept-gold", "con", "assertions"),
        ("assertions-due", "relations-due", "assertion-gold", "ast", "relations"),
    ]:
        out.append(release)
        kinds.add(f"test.{kind}")
        walk.at(opens, out, ["practice", task])
        assert walk.files_in(release) == kinds
        walk.at(due, out, ["practice", task], seconds=-1)
        walk.submit(task)
    walk.at("relations-due", [*out, "relation-gold"], [])
    assert walk.files_in("relation-gold") == {*kinds, "test.rel"}
    work()
    walk.at("results", [*out, "relation-gold"], [], seconds=-1)
    assert walk.scores_shown() == [False] * 3
    i2b2.go("results")
    assert walk.scores_shown() == [True] * 3
    walk.public_leaderboards()


def test_n2c2_2022_where_the_gold_of_b_is_the_training_data_of_c(walk, n2c2):
    walk.start(n2c2)
    walk.at("ab-open", ["training"], ["development"], seconds=-1)
    assert walk.files_in("training") == {"mimic-train.txt", "mimic-train.ann", "mimic-dev.txt", "mimic-dev.ann"}
    out = ["training", "a-texts", "b-texts"]
    walk.at("ab-open", out, ["a", "b"])
    assert walk.files_in("a-texts") == {"mimic-test.txt"}
    assert walk.files_in("b-texts") == {"uw-train.txt", "uw-dev.txt"}
    walk.submit("a")
    walk.submit("b")
    walk.at("ab-due", out, [])
    out.append("c-training")
    walk.at("c-training", out, [])
    assert walk.files_in("c-training") == {"uw-train.txt", "uw-train.ann", "uw-dev.txt", "uw-dev.ann"}
    out.append("c-texts")
    walk.at("c-open", out, ["c"])
    assert walk.files_in("c-texts") == {"uw-test.txt"}
    walk.submit("c")
    walk.at("c-due", out, [])
    work()
    assert walk.scores_shown() == [False] * 3
    walk.at("results", [*out, "test-gold"], [])
    walk.public_leaderboards()
