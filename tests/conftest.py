import os
import shutil
from functools import partial
from pathlib import Path

import pytest
import time_machine
from _pytest import runner
from hypothesis.internal.conjecture import providers

# Playwright's event loop runs in the thread that also queries the database.
os.environ.setdefault("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
# Hypothesis mixes in the constants of whichever modules are loaded, so a seeded test's examples would depend on the
# tests that ran before it.
providers._get_local_constants = providers.Constants
# The headless shell comes first, since it draws the same pages with a third less work.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.browser)
            if CHROMIUM is None:
                item.add_marker(pytest.mark.skip(reason="no Chromium on PATH"))


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since the tests of real processes spend much of their time waiting."""
    cores = yield
    return cores + 1


def _call_with_room(function, *arguments):
    """Call the function with half a megabyte of Python's stack at hand.

    Python maps 16 KB of stack whenever a call needs more, and unmaps it on return. In Django's deep calls that takes
    a twentieth of the tests' time. A frame as large as this one gets a block of twice its size.
    """
    return function(*arguments)


_call_with_room.__code__ = _call_with_room.__code__.replace(co_stacksize=2**16)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    return _call_with_room(runner.pytest_runtest_protocol, item, nextitem)


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_keepdb, django_db_modify_db_settings):
    """On SQLite, put a migrated database in place and have Django use it as it is."""
    from django.db import connection

    from tests.migrated import migrated_sqlite

    if connection.vendor != "sqlite":
        return django_db_keepdb
    shutil.copy(migrated_sqlite(), connection.settings_dict["TEST"]["NAME"])
    return True


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """On PostgreSQL the tables come from the models, so note that no migration is left to apply."""
    from django.core.management import call_command
    from django.db import connection

    if connection.vendor != "sqlite":
        with django_db_blocker.unblock():
            call_command("migrate", fake=True, verbosity=0)


@pytest.fixture(scope="session")
def browser_type_launch_args():
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    return {"executable_path": CHROMIUM, "args": quiet}


@pytest.fixture
def cases():
    """The folder of reference corpora, which are other people's data and not part of this project."""
    if not os.environ.get("SHAREDTASK_CASES"):
        pytest.skip("SHAREDTASK_CASES does not name the folder of reference corpora")
    return Path(os.environ["SHAREDTASK_CASES"])


@pytest.fixture
def clock():
    """The site's clock, stopped before any test challenge starts. Move it with `move_to` or `shift`."""
    from tests.world import BEFORE_START

    with time_machine.travel(BEFORE_START, tick=False) as traveller:
        yield traveller


@pytest.fixture(scope="session")
def snapshots(tmp_path_factory, worker_id):
    """This run's snapshots. Workers share it, except on PostgreSQL, whose sequences would not know the ids."""
    from django.db import connection

    folder = tmp_path_factory.getbasetemp()
    if worker_id != "master" and connection.vendor == "sqlite":
        folder = folder.parent
    (folder / "snapshots").mkdir(exist_ok=True)
    return folder / "snapshots"


@pytest.fixture
def site(db, clock, tmp_path, snapshots):
    """An empty site. A test with threads or a browser also asks for `transactional_db` or `live_server`."""
    from django.core.cache import caches

    from submissions.views.results import cache as pages
    from tests.world import Site

    for cache in [*caches.all(), pages._pages, pages._filtered_pages, pages._last_readings]:
        cache.clear()
    return Site(clock, tmp_path, snapshots)


@pytest.fixture
def small_templates(monkeypatch):
    """The admin's templates come with as few notes as `Site.starter` gives them."""
    from challenge.definition import create

    monkeypatch.setattr(create, "write_starter", partial(create.write_starter, notes=0.25))


@pytest.fixture
def i2b2(site):
    """The i2b2-2010 template, public, with the clock at its first training release."""
    return site.starter("i2b2-2010")


@pytest.fixture
def n2c2(site):
    """The n2c2-2022 template, likewise."""
    return site.starter("n2c2-2022")


@pytest.fixture
def team(i2b2):
    """Team Heron of `i2b2`, approved and signed, with the clock at the opening of the first task."""
    team = i2b2.team("Heron")
    i2b2.go("test-data")
    return team
