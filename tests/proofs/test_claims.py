"""The quick form of the audit, and what the registry of claims must cover."""

import ast
import csv
import importlib
import re
import shutil
import subprocess
from collections import defaultdict
from fractions import Fraction
from html.parser import HTMLParser
from pathlib import Path

import pytest

import bndegree as bn
from bndegree_fast.constants import PAPER_CONSTANTS
from bndegree_proofs.auditing import QUICK_SEARCH, Request, search_claim
from bndegree_proofs.formal.sources import read_registrations
from bndegree_proofs.registry import load_claims
from tests.differential.registry import require_calls

ROOT = Path(__file__).resolve().parents[2]
CLAIMS = load_claims()
CITATION = re.compile(r"Claim:\s+`([^`]*)`")
NUMBERED_EQUATIONS = [*range(1, 10), *range(11, 20), 23, 24, 25, 27]
NAMED_RESULTS = (
    "Theorem 1.1, Theorem 4.1, Theorem 5.1, Proposition 4.1, Proposition 4.2, Lemma 4.1, "
    "Lemma 4.2, Lemma 4.3, Lemma 4.4, Fact 4.1, Fact 4.2, Definition 4.1, Algorithm 1, "
    "Algorithm 2, Algorithm 3"
)


def test_docstrings_cite_only_claims_that_have_a_theorem():
    directories = ("bndegree", "fast", "reference", "proofs_checks")
    paths = [path for directory in directories for path in (ROOT / directory).rglob("*.py")]
    cited_ids = {x for path in paths for x in CITATION.findall(path.read_text(encoding="utf-8"))}
    assert "cell-inequality" in cited_ids
    assert cited_ids <= set(read_registrations())


def collect_citing_functions():
    """Return, by claim id, the module and name of each fast function whose docstring cites it."""
    functions = defaultdict(list)
    for path in sorted((ROOT / "fast").rglob("*.py")):
        module = ".".join(path.relative_to(ROOT / "fast").with_suffix("").parts)
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.FunctionDef):
                for claim_id in CITATION.findall(ast.get_docstring(node) or ""):
                    functions[claim_id].append((module, node.name))
    return functions


CITING_FUNCTIONS = collect_citing_functions()


@pytest.mark.parametrize("claim_id", CITING_FUNCTIONS)
def test_a_search_calls_each_fast_function_that_cites_its_claim(claim_id):
    names = CITING_FUNCTIONS[claim_id]
    with require_calls([getattr(importlib.import_module(module), name) for module, name in names]):
        assert search_claim(Request(claim_id), QUICK_SEARCH, seed=0, part=0).instance_count


def test_every_numbered_part_of_the_paper_has_a_claim():
    locations = [claim.location for claim in CLAIMS.values() if claim.sides]
    matches = (re.search(r"[Ee]quations? ([\d., and]+)", location) for location in locations)
    numbers = {number for match in matches if match for number in re.findall(r"4\.\d+", match[1])}
    assert numbers == {f"4.{number}" for number in NUMBERED_EQUATIONS}
    assert set(NAMED_RESULTS.split(", ")) <= {location.partition(";")[0] for location in locations}


@pytest.mark.parametrize("claim", CLAIMS.values(), ids=list(CLAIMS))
def test_a_claim_is_complete(claim):
    assert claim.location
    assert "{" not in claim.format_statement()
    assert set(claim.depends) <= set(CLAIMS)
    assert bool(claim.wrong) == bool(claim.constants)
    has_defect = claim.printed in ("typo", "gap", "false") or claim.counterexample
    assert (claim.severity != "none") == bool(has_defect)
    assert (claim.finding and claim.printed_statement) or not has_defect
    assert claim.printed != "false" or read_registrations()[claim.id].refutation
    assert claim.printed != "false" or claim.counterexample
    for name, value in claim.merge_constants().items():
        assert value == getattr(PAPER_CONSTANTS, name, value)


class TagCollector(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))


def test_the_quick_audit(cli, tmp_path, monkeypatch):
    """One test, so that parallel test runs do not each repeat the audit."""
    page, directory, latex = tmp_path / "audit.html", tmp_path / "tables", shutil.which("pdflatex")
    with monkeypatch.context() as patch:
        patch.setattr("bndegree_proofs.formal.build.is_coq_installed", lambda: False)
        options = ("--workers", 1, "--json", "--report", page, "--export", directory)
        run = cli("audit", "--quick", *options)
    audit = run.json()
    claims = {claim["id"]: claim for claim in audit["claims"]}
    assert {name: claim["problems"] for name, claim in claims.items() if claim["problems"]} == {}
    assert (run.code, audit["passed"], list(claims)) == (0, True, list(CLAIMS))
    check_evidence(claims)
    check_figures(audit)
    check_page(page.read_text(encoding="utf-8"))
    check_exports(directory, audit)
    check_findings_page(claims, audit)
    if latex:
        check_latex(latex, directory)


def check_evidence(claims):
    for claim in claims.values():
        is_assumed = claim["printed"] == "cited" and claim["id"] != "agrawal-moment"
        expected = ("none", None) if is_assumed else ("proved", "coq")
        assert (claim["evidence"], claim["prover"]) == expected, claim["check"]
        assert is_assumed or "_statement" in claim["formal_statement"]
        assert not claim["constants"] or claim["wrong_variant"]["refuted"]
    substantive_ids = [name for name, claim in claims.items() if claim["severity"] == "substantive"]
    assert substantive_ids == ["eq-4.8", "eq-4.11"]
    assert claims["eq-4.11"]["printed_counterexample"]["left"] == "9/128"
    assert claims["eq-4.8"]["printed_counterexample"]["left"] == "29/32"


def check_figures(audit):
    ratios = [Fraction(row["ratio"]) for row in audit["constants"] if row["ratio"]]
    assert min(ratios) >= 1
    assert audit["constants"][0]["claim"] == "proposition-4.1"
    assert ratios[0] <= 2
    smoothing, risks, sizes = (list(x["curves"].values()) for x in audit["experiments"])
    assert smoothing[1][-1] <= smoothing[2][-1] < smoothing[0][-1]
    assert all(bound <= risk for risk, bound in zip(*risks[:2], strict=True))
    assert all(measured <= proved for measured, proved in zip(*sizes[:2], strict=True))


def check_page(text):
    tags = TagCollector(text).tags
    element_ids = {attributes.get("id") for _, attributes in tags}
    assert set(CLAIMS) <= element_ids
    assert {attributes["href"][1:] for tag, attributes in tags if tag == "a"} <= element_ids
    assert [tag for tag, _ in tags].count("svg") == 3
    assert not [tag for tag, attributes in tags if tag in ("script", "link") or "src" in attributes]


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def check_exports(directory, audit):
    assert read_csv(directory / "constants.csv") == audit["constants"]
    tables = sorted(directory.glob("*.tex"))
    assert [path.stem for path in tables] == ["claims", "constants", "recurrence", "sample_sizes"]
    assert all(path.read_bytes().isascii() for path in tables)
    assert not any(re.search(rb"\d{30}", path.read_bytes()) for path in tables)
    figure_names = ("smoothing", "hard_family", "rows_needed")
    for name, experiment in zip(figure_names, audit["experiments"], strict=True):
        assert (directory / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        records = read_csv(directory / f"{name}.csv")
        for label, values in experiment["curves"].items():
            assert [float(record[label]) for record in records] == values


def check_latex(program, directory):
    inputs = "".join(rf"\input{{{path.stem}}}" for path in directory.glob("*.tex"))
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb,array,longtable}"
    (directory / "all.tex").write_text(rf"{preamble}\begin{{document}}{inputs}\end{{document}}")
    subprocess.run([program, "-halt-on-error", "all"], cwd=directory, check=True, input=b"")
    assert b"Overfull" not in (directory / "all.log").read_bytes()


def check_findings_page(claims, audit):
    """Each claim with a defect is listed under its severity, and the tables are current."""
    text = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    sections = {part.partition("\n")[0]: part for part in text.split("\n## ")}
    for severity, heading in (("local", "Local defects"), ("notation", "Notation")):
        listed = re.findall(r"^\| `([\w.-]+)` \| (\w+)", sections[heading], re.MULTILINE)
        expected = {name: x["printed"] for name, x in claims.items() if x["severity"] == severity}
        assert dict(listed) == expected
    for row in audit["constants"]:
        assert f"| {row['constant']} | {row['printed']} | {row['established']} |" in text
    for record in audit["sample_sizes"]:
        assert " | ".join(value for key, value in record.items() if key != "ε") in text


@pytest.mark.parametrize(
    ("claim_id", "name", "value"),
    [
        ("compound-growth", "factor", "1.684"),  # The optimum is e − 1.
        ("lemma-4.3", "factor", "1.96"),  # 2
        ("amplification", "runs_per_log", "16.64"),  # 2/ln(9/8)
        ("dag-count", "factor", "0.98"),  # 1
        ("section-5.1", "factor", "4.59"),  # 9/2
        ("cell-inequality", "at_zero", "4.41"),  # 9/2
        ("proposition-4.1", "add_k_factor", "2.05"),  # At least 2.096.
    ],
)
def test_a_constant_two_percent_past_its_optimum_is_refuted(claim_id, name, value):
    assert search_claim(Request(claim_id, {name: value}), QUICK_SEARCH, 0, 0).counterexample


def test_the_list_names_every_claim_with_its_parameters(cli):
    listed = cli("audit", "--list", "--json").json()["claims"]
    assert [claim["id"] for claim in listed] == list(CLAIMS)
    assert "Lemma 4.3" in cli("audit", "--list").out
    assert set(listed[0]["parameters"]) == set(bn.check_claim("eq-4.1", quick=True).region)
