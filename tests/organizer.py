"""Uses the admin as a browser would: it opens a page, and sends its form back with some fields changed."""

import html
import re
from html.parser import HTMLParser

from tests.submissions.results import contest
from tests.world import client_of, named

REASON = "An invented reason"


class _FirstForm(HTMLParser):
    """What the page's own form would post if nothing were touched."""

    def __init__(self, page):
        super().__init__()
        self.values, self._open = {}, None
        self.feed(page.partition("<main")[2].partition("</form>")[0])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "input" and given["type"] != "file":
            if given["type"] not in ("checkbox", "radio") or "checked" in given:
                default = "on" if given["type"] == "checkbox" else ""
                self.values.setdefault(given["name"], []).append(given.get("value", default))
        elif tag in ("select", "textarea"):
            self._open = (tag, given["name"])
        elif tag == "option" and ("selected" in given or self._open[1] not in self.values):
            self.values[self._open[1]] = [given["value"]]

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.values[self._open[1]] = [data.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None


def form_values(response):
    return _FirstForm(response.text).values


def words(response):
    """The text of the page's main part."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text[response.text.index("<main") :])).split())


def zipped(files, name="data.zip"):
    return named(contest.zipped(files), name)


def files_of(world, dataset):
    return {path.name: path.read_text() for path in sorted((world.definition.parent / "data" / dataset).iterdir())}


class Admin:
    def __init__(self, user, slug=None):
        self.user, self.root = user, f"/admin/challenges/{slug}/" if slug else "/admin/"

    @classmethod
    def of(cls, world):
        return cls(world.organizer, world.slug)

    def get(self, path="", **query):
        return client_of(self.user).get(self.root + path, query)

    def read(self, path="", **query):
        response = self.get(path, **query)
        assert response.status_code == 200
        return words(response)

    def post(self, path, **data):
        return client_of(self.user).post(self.root + path, data, follow=True)

    def send(self, path, **changes):
        """A reason is given unless the test gives its own."""
        page = self.get(path)
        assert page.status_code == 200
        return self.post(path, **form_values(page) | {"reason": REASON} | changes)

    def confirm(self, path, asked):
        digest = re.search(r'name="confirmed" value="(\w+)"', asked.text)[1]
        return self.post(path, **form_values(asked), confirmed=digest)

    def do(self, path, **changes):
        """Send, confirm if asked, and expect success."""
        response = self.send(path, **changes)
        if 'name="confirmed"' in response.text:
            response = self.confirm(path, response)
        assert response.redirect_chain, words(response)
        return words(response)

    def refused(self, path, **changes):
        response = self.send(path, **changes)
        assert response.status_code == 400, words(response)
        return words(response)
