"""Every example in the manual runs and prints what it shows, and every link resolves."""

import re
import shlex
import shutil
from decimal import Decimal
from pathlib import Path

import pytest

import bndegree as bn
from bndegree.cli.app import create_app

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
CODE_BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DECIMAL_NUMBER = r"(\d[\d,]*\.\d+(?:e[-+]?\d+)?)"


def read_page(page):
    return PAGES[page].read_text(encoding="utf-8")


def is_within_last_digit(actual, expected):
    """Allow one unit in the last printed digit, since rounding can differ between processors."""
    actual, expected = (Decimal(number.replace(",", "")) for number in (actual, expected))
    return abs(actual - expected) <= Decimal(1).scaleb(expected.as_tuple().exponent)


def contains_output(actual, expected):
    """Return whether `actual` contains `expected`, up to whitespace and the last decimal digit."""
    parts = re.split(DECIMAL_NUMBER, " ".join(expected.split()))
    pattern = DECIMAL_NUMBER.join(map(re.escape, parts[::2]))
    matches = re.finditer(rf"(?<!\S){pattern}(?!\S)", " ".join(actual.split()))
    return not expected.strip() or any(
        all(map(is_within_last_digit, match.groups(), parts[1::2], strict=True))
        for match in matches
    )


@pytest.mark.parametrize("page", [page for page in PAGES if CODE_BLOCK.search(read_page(page))])
def test_examples_run(page, cli, capsys, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, block in CODE_BLOCK.findall(read_page(page)):
        if language == "python":
            exec(compile(block, page, "exec"), namespace)
            capsys.readouterr()
            continue
        for example in re.split(r"^\$ bndegree ", block, flags=re.MULTILINE)[1:]:
            command, _, expected = example.partition("\n")
            run = cli(*shlex.split(command, comments=True))
            assert run.code == 0, f"{command}: {run.err}"
            assert contains_output(run.out, expected), f"{command} printed:\n{run.out}"


@pytest.mark.parametrize(
    ("expected", "is_match"),
    [
        ("p ≤ 5.7e-59 on 10,318", True),
        ("p ≤ 5.8e-59 on 10,318", False),
        ("p ≤ 5.6e-58 on 10,318", False),
        ("p ≤ 5.6e-59 on 10,319", False),
        ("p ≤ 5.6e-59 on 10,31", False),
    ],
)
def test_output_comparison_detects_a_wrong_number(expected, is_match):
    assert contains_output("Verdict: p ≤ 5.6e-59\n  on 10,318 rows", expected) == is_match


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w.-]+))?\)", read_page(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{target}#{anchor}"


def test_reference_lists_every_public_name_and_command():
    reference = read_page("reference.md")
    assert [name for name in bn.__all__ if not re.search(rf"`(bn\.)?{name}\b", reference)] == []
    commands = [command.name for command in create_app().registered_commands]
    assert [name for name in commands if f"| `{name} " not in reference] == []


def test_demo_gives_the_known_verdicts(capsys):
    exec((ROOT / "examples" / "demo.py").read_text(encoding="utf-8"), {})
    assert re.findall(r"Verdict: (\w+)", capsys.readouterr().out) == ["reject", "accept", "reject"]
