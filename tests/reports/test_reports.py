import csv
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

import bndegree as bn

NAMES = ["<script>alert(1)</script>", '"><img src=x>', "{{ 7 * 7 }} &amp;", "</title></svg>"]
COMMANDS = {
    "test": ["-d", 2],
    "scan": [],
    "learn": ["-d", 3, "--method", "exact"],
    "arcs": ["-d", 3],
}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def parity_table(tmp_path):
    """Three fair bits and their XOR, under names that would be markup."""
    rows = [[a, b, c, a ^ b ^ c] for a in (0, 1) for b in (0, 1) for c in (0, 1)] * 200
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([NAMES, *rows])
    return tmp_path / "rows.csv"


def write_report_with_cli(cli, command, table):
    path = table.with_name("report.html")
    assert cli(command, table, *COMMANDS[command], "--report", path).code == 0
    return path


@pytest.mark.parametrize("command", COMMANDS)
def test_a_report_fetches_nothing_and_keeps_names_as_text(cli, parity_table, command):
    page = Page(write_report_with_cli(cli, command, parity_table).read_text(encoding="utf-8"))
    assert "svg" in page.tags
    assert page.tags.isdisjoint({"script", "img", "link"})
    targets = [value for name, value in page.attributes if name in ("src", "href")]
    assert [target for target in targets if not target.startswith("#")] == []
    assert set(NAMES) <= set(page.texts)
    assert "Method" in page.texts
    assert any(f"numpy {np.__version__}" in text for text in page.texts)
    assert any("1,600 rows" in text for text in page.texts)


@pytest.mark.parametrize(("degree", "marked_count"), [(2, 4), (3, 0)])
def test_the_witness_is_marked_when_it_rejects(parity_table, degree, marked_count):
    result = bn.degree_test(bn.read_table(parity_table), degree)
    page = Page(result._repr_html_())
    assert page.attributes.count(("class", "node marked")) == marked_count
    assert any(result.summary in text for text in page.texts)


def test_a_network_draws_itself_as_a_fragment():
    page = Page(bn.Network({"B": ["A"]}, {"A": [[1]], "B": [[1]]})._repr_html_())
    assert "A → B" in page.texts
    assert page.tags.isdisjoint({"html", "body"})


def test_write_report_rejects_an_unsupported_object(tmp_path):
    with pytest.raises(bn.InputError, match="got int"):
        bn.write_report(3, tmp_path / "report.html")


@pytest.mark.browser
def test_a_report_in_a_browser(cli, parity_table):
    from playwright.sync_api import sync_playwright

    path, events = write_report_with_cli(cli, "test", parity_table), []
    executable_path = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable_path).new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(path.as_uri())
        assert page.locator(".verdict").inner_text().startswith("Reject.")
        nodes = page.locator(".node.marked").all()
        assert [node.locator("text").text_content() for node in nodes] == NAMES
        for node in nodes:
            box, label = (node.locator(part).bounding_box() for part in ("path", "text"))
            assert 0 < label["width"] < box["width"]
        assert not page.locator("details table").is_visible()
        page.locator("summary").click()
        assert page.locator("details table").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert events == [path.as_uri()]
