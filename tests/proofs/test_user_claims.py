"""Users' instances, constants and claim files, from Python and from the command line."""

import csv
import json
import multiprocessing
import pickle
import shlex
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction

import pytest

import bndegree as bn
import bndegree_proofs
from bndegree.reports.latex import convert_to_latex
from bndegree_proofs import Claim, Direct, Exhaustive, Rational
from bndegree_proofs.claim import Counterexample
from bndegree_proofs.registry import load_claims

CLAIM_SOURCE = """
from fractions import Fraction
from bndegree_proofs import Claim, Distribution, Rational, Whole, ln

inner = Claim(
    "inner",
    parameters={"x": Rational(0, 1), "n": Whole(1, 50)},
    sides=lambda x, n: (n * x * (1 - x) ** n, Fraction(9, 25)),
)
gibbs = Claim(
    "gibbs",
    parameters={"p": Distribution(2, 4, positive=True), "q": Distribution(like="p", positive=True)},
    sides=lambda p, q: (0, sum(a * ln(a / b) for a, b in zip(p, q))),
)
"""
SKEWED_NETWORK = {
    "graph": {"A": [], "B": ["A"]},
    "tables": {"A": [["31/32", "1/32"]], "B": [["1/2", "1/2"], [0, 1]]},
}
SKEWED_BIF = (
    "variable A { type discrete [2] { 0, 1 }; } variable B { type discrete [2] { 0, 1 }; }"
    "probability (A) { table 0.96875, 0.03125; } probability (B | A) { (0) 0.5, 0.5; (1) 0, 1; }"
)
ESTIMATE = SKEWED_NETWORK | {"tables": SKEWED_NETWORK["tables"] | {"B": [[0.5, 0.5], [0.75, 0.25]]}}
TRUE_CLAIM = Claim(
    "true", parameters={"x": Rational(0, 1)}, constants={"c": 1}, sides=lambda x, c: (x**2, c * x)
)


@pytest.fixture
def claim_file(tmp_path):
    (path := tmp_path / "my claims.py").write_text(CLAIM_SOURCE)
    return path


def test_an_instance_gives_both_sides_and_the_slack():
    values = {"p": [1, 0, 0], "samples": 10, "delta": "0.5", "extra": 0}
    sides = bn.check_claim("proposition-4.1", values).closest.sides
    k = 3  # ⌈ln 12⌉
    assert sides.left.low == sides.left.high == Fraction(2 * k, 10 + k)
    assert sides.slack.low == Fraction(19, 8) * 2 * k / 10 - Fraction(2 * k, 10 + k)


def test_networks_are_json_or_files_and_their_recurrence_is_exported(cli, tmp_path):
    (path := tmp_path / "p.bif").write_text(SKEWED_BIF)
    options = ("--set", f"q={json.dumps(ESTIMATE)}", "--set", "threshold = 1/64", "--json")
    from_json = cli("audit", "eq-4.12", "--set", f"p={json.dumps(SKEWED_NETWORK)}", *options)
    from_file = cli("audit", "eq-4.12", "--set", f"p={path}", *options, "--export", tmp_path)
    assert (from_json.code, from_json.json()) == (0, from_file.json())
    with (tmp_path / "recurrence.csv").open() as file:
        terms = {(row["term"], row["k"]): row for row in csv.DictReader(file)}
    assert terms["chi2", "2"]["exact"] == "9/128"
    assert terms["mass_bound", "2"]["exact"] == "1/8"
    for row in terms.values():
        assert Fraction(row["at least"]) <= Fraction(row["exact"]) <= Fraction(row["at most"])


def test_a_refuted_constant_is_shown_and_its_counterexample_replays(cli):
    run = cli("audit", "proposition-4.1", "--constant", "add_k_factor=0.8", "--quick", "--json")
    (result,) = run.json()["claims"]
    assert "χ² ≤ (4/5)·(s − 1)·K/N" in result["statement"]
    replayed = cli(*shlex.split(result["replay"])[1:], "--json")
    assert (run.code, replayed.code) == (1, 1)
    assert replayed.json()["claims"][0]["counterexample"] == result["counterexample"]


def test_a_shared_constant_reaches_the_dependencies():
    audit = bn.audit("eq-4.6", constants={"add_k_factor": 2}, quick=True)
    assert audit.failures == ["eq-4.6", "proposition-4.1"]


def test_a_claim_file_gets_a_shrunk_counterexample_or_the_region(cli, claim_file):
    run = cli("audit", claim_file, "--json")
    inner, gibbs = run.json()["claims"]
    x, n = (Fraction(inner["counterexample"]["instance"][name]) for name in "xn")
    assert n * x * (1 - x) ** n > Fraction(9, 25)
    assert (n - 1) * x * (1 - x) ** (n - 1) <= Fraction(9, 25)
    assert x.denominator <= 64
    assert (run.code, cli(*shlex.split(inner["replay"])[1:]).code) == (1, 1)
    assert (gibbs["evidence"], gibbs["closest"]["slack"]) == ("tested", "0")
    assert gibbs["region"]["p"] == "positive distributions on 2 to 4 states"


@pytest.mark.parametrize(
    ("changes", "evidence"),
    [
        ({}, "tested"),
        ({"check": Direct(), "wrong": {"c": "1/2"}}, "proved"),
        ({"check": Exhaustive("the ends", lambda: [{"x": 0}, {"x": 1}])}, "exhaustive"),
        ({"check": Direct(), "depends": ("kops15-rate",)}, "proved"),
        ({"check": Exhaustive("nothing", list)}, "none"),
        ({"check": Direct(), "wrong": {"c": 2}}, "none"),
        ({"given": lambda x: x > 1}, "none"),
        ({"counterexample": Counterexample("no counterexample", lambda: (0, 1))}, "none"),
    ],
)
def test_evidence_is_no_more_than_was_shown(changes, evidence):
    result = bn.check_claim(replace(TRUE_CLAIM, **changes), quick=True)
    assert (result.evidence, result.passed) == (evidence, evidence != "none")


def test_a_proof_that_never_reads_its_statement_is_not_offered():
    assert not hasattr(bndegree_proofs, "Proof")
    with pytest.raises(bn.InputError, match="check must be Direct"):
        replace(TRUE_CLAIM, check=lambda argument: None)


def test_a_claim_is_no_stronger_than_its_dependency(cli, monkeypatch):
    unproved = replace(load_claims()["eq-4.7"], constants={"factor": 2})
    monkeypatch.setitem(load_claims(), "eq-4.7", replace(unproved, statement="edited"))
    claim = replace(TRUE_CLAIM, check=Direct(), depends=("eq-4.7",))
    assert bn.check_claim(claim, quick=True).evidence == "tested"
    monkeypatch.setitem(load_claims(), "eq-4.7", replace(unproved, constants={"factor": "1/2"}))
    run = cli("audit", "eq-4.9", "--quick")
    assert run.code == 1
    assert "eq-4.9: FAILS: a claim that it depends on fails" in run.out
    assert "eq-4.7: FAILS: there is a counterexample" in run.out


def test_every_executor_gives_the_same_result(claim_file, dask_executor):
    def run_audits(executor):
        own = bn.audit(claim_file, quick=True, seed=5, executor=executor)
        builtin = bn.audit("eq-4.17", seed=5, executor=executor)
        return own.to_dict(), builtin.to_dict()

    expected = run_audits(None)
    with ThreadPoolExecutor(3) as threads:
        assert run_audits(threads) == expected
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        assert run_audits(process) == expected
    assert run_audits(dask_executor) == expected


@pytest.mark.parametrize("claim", ["eq-4.7", replace(TRUE_CLAIM, constants={"c": "1/2"})])
def test_a_result_can_be_pickled(claim):
    result = bn.check_claim(claim, quick=True)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_an_audit_needs_no_extras_and_leaves_no_files(tmp_path):
    program = (
        "import sys; sys.modules.update(distributed=None, pandas=None); import bndegree as bn;"
        "bn.audit('eq-4.7', quick=True).write_report('a.html')"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)
    assert [path.name for path in tmp_path.iterdir()] == ["a.html"]


@pytest.mark.parametrize(
    "arguments",
    [
        "own.py --report own.py",
        "own.py:own --report ./own.py",
        "own.py --report proof.v",
        "eq-4.12 --set p=p.bif --report p.bif",
        "eq-4.7 --export . --report claims.tex",
        "eq-4.7 --export new --report new",
        "eq-4.7 --export new/tables --report new",
        "eq-4.7 --export own.py/tables",
        "own.py --export linked",
    ],
)
def test_an_output_that_is_an_input_or_another_output_is_rejected(
    cli, arguments, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    check = ", check=CoqProof('proof.v', 'result')" if "proof.v" in arguments else ""
    contents = {
        "own.py": f"from bndegree_proofs import *\nc = Claim('own', sides=lambda: (0, 1){check})",
        "proof.v": "Theorem result : True. exact I. Qed.",
        "p.bif": SKEWED_BIF,
    }
    for name, text in contents.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "claims.csv").symlink_to(tmp_path / "own.py")
    run = cli("audit", *arguments.split(), "--quick")
    assert (run.code, run.out) == (2, "")
    assert {path.name: path.read_text() for path in tmp_path.glob("*.*")} == contents


def test_a_users_text_stays_text(tmp_path):
    text = "=1+1 <script>x</script> \\input{x} 100% a_b\nforged: proved"
    audit = bn.audit(replace(TRUE_CLAIM, statement=text), quick=True)
    audit.export(tmp_path)
    assert "<script>" not in audit._repr_html_() + audit.claims[0]._repr_html_()
    assert "\nforged" not in str(audit)
    assert f"'{text}" in (tmp_path / "claims.csv").read_text()
    assert r"\textbackslash{}input\{x\} 100\% a\_b" in (tmp_path / "claims.tex").read_text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So χ² ≤ 2^(n/2)·√(1 + x).", r"So $\chi ^{2} \le  2^{n/2}\cdot \sqrt{1 + x}$."),
        ("a row with Q̃(S̃) = 1, always", r"a row with $\tilde{Q}(\tilde{S}) = 1$, always"),
        ("an ε-far one", r"an $\varepsilon$-far one"),
        ("2.62e+7", r"$2.62\times10^{7}$"),
    ],
)
def test_mathematics_becomes_one_latex_formula(text, expected):
    assert convert_to_latex(text) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("lemma4.3", "did you mean lemma-4.3"),
        ("missing.py", "cannot read missing.py"),
        ("--set x=1", "belong to one claim"),
        ("--optimize factor", "belong to one claim"),
        ("eq-4.7 --set p", "NAME=VALUE"),
        ("eq-4.7 --set x=1", "it has p, q, kept"),
        ("eq-4.7 --constant c=1", "it has factor"),
        ("eq-4.7 --optimize c", "it has factor"),
        ("eq-4.7 --optimize factor --constant factor=0", "is false at factor = 0"),
        ("eq-4.7 --optimize factor --set p=1,0", "cannot be combined"),
        ("eq-4.7 --constant factor=abc", "must be a rational number"),
        ("eq-4.7 --constant factor=1e99999999", "exponent of at most 3 digits"),
        ("eq-4.7 --set p=0.33,0.33,0.33", "must sum to 1, got 99/100"),
        ("eq-4.7 --set q=0.5,0.5", "give both"),
        ("eq-4.7 --set p=1,0 --set q=1,0", "must be in (0, 1]"),
        ("eq-4.9 --set p=1,0 --set q=.5,.5 --set kept=0,0", "hypotheses of eq-4.9 fail"),
        ("dag-count --set n=2.5", "must be an integer"),
        ("lemma-4.3 --set p={}", "not a valid network"),
        ("lemma-4.3 --set p={x", "not valid JSON"),
        ("laplace-rate --set p=.2,.3,.5 --set samples=999 --set delta=.1", "20,000 outcomes"),
        ("eq-4.7 --seed -1", "seed must be"),
        ("eq-4.7 --report nowhere/a.html", "cannot write"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("audit", *arguments.split())
    assert (run.code, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "defines no claim"),
        ("def (", "SyntaxError"),
        ("c = Claim('c', parameters={'x': (0, 1)}, sides=lambda x: (x, 1))", "must be a Rational"),
        ("c = Claim('c', parameters={'x': Rational(1, 0)}, sides=lambda x: (x, 1))", "low < reach"),
        ("c = Claim('c', parameters=X, sides=lambda y: (y, 1))", "got 'y'"),
        ("c = Claim('c', parameters=X, sides=lambda x: x <= 1)", "must return (left, right)"),
        ("c = Claim('c', parameters=X, sides=lambda x: (x / 2, 0.5))", "must be an exact number"),
        ("c = Claim('c', parameters=X, sides=lambda x: (1, 1 / x))", "at x = 0: ZeroDivisionError"),
        ("c = Claim('c', parameters=X, sides=lambda x: (sqrt(x - 2) ** 2, 1))", "must be >= 0"),
        ("c = Claim('c', parameters=X, sides=lambda x: (x, 1), depends=('c',))", "each other"),
        ("c = Claim('c', sides=lambda: (0, 1), check=CoqProof('no.v', 't'))", "cannot read"),
        ("c = Claim('c', sides=lambda: (0, 1), check=CoqProof('a.v', 'a b'))", "Coq identifier"),
    ],
)
def test_a_bad_claim_file_gets_one_message(cli, tmp_path, text, message):
    path = tmp_path / "bad.py"
    path.write_text(f"from bndegree_proofs import *\nX = {{'x': Rational(0, 1)}}\n{text}\n")
    run = cli("audit", path, "--quick")
    assert (run.code, run.out) == (2, "")
    assert message in run.err
