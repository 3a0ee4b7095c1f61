"""The manifest is current and detects changes; Coq accepts sound proofs and rejects the rest."""

import re
import shutil
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest

import bndegree as bn
from bndegree_proofs import Claim, CoqProof, Rational
from bndegree_proofs.formal import sources, verification
from bndegree_proofs.formal.build import is_coq_installed, open_build
from bndegree_proofs.formal.constants import collect_constants, render_constants
from bndegree_proofs.formal.documentation import update_page
from bndegree_proofs.formal.equalities import Equality
from bndegree_proofs.formal.manifest import find_recorded_proofs, load_manifest
from bndegree_proofs.formal.sources import ProofError, Registration, read_sources
from bndegree_proofs.registry import load_claims

DOCS = Path(__file__).resolve().parents[2] / "docs"
CLAIMS = load_claims()
requires_coq = pytest.mark.skipif(not is_coq_installed(), reason="Coq is not installed")


def find_proved_ids(claims=None, **changed_constants):
    constants = dict.fromkeys(CLAIMS, collect_constants() | changed_constants)
    results = find_recorded_proofs(claims or CLAIMS.values(), constants)
    return {claim_id for claim_id, result in results.items() if result.is_established}


@pytest.fixture
def coq_directory(tmp_path, monkeypatch):
    """A copy of the development, which the audit uses in place of the installed one."""
    directory = shutil.copytree(
        sources.COQ_DIRECTORY, tmp_path / "coq", ignore=shutil.ignore_patterns("*.vo*")
    )
    monkeypatch.setattr(sources, "COQ_DIRECTORY", directory)
    return directory


@pytest.fixture(autouse=True)
def cache_directory(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


def test_the_generated_files_are_current():
    assert read_sources()["BnDegree.Constants"] == render_constants(collect_constants())
    assert find_proved_ids() == set(sources.read_registrations()) == set(load_manifest())
    page = (DOCS / "proofs.md").read_text(encoding="utf-8")
    assert update_page(page, load_manifest()) == page
    assert not any(entry.hypotheses for entry in load_manifest().values())  # As the page says.
    verification.check_keywords(read_sources())


def test_a_changed_source_voids_only_the_claims_that_require_it(coq_directory):
    with (coq_directory / "Library" / "Poisson.v").open("a") as file:
        file.write("(* changed *)\n")
    proved_ids = find_proved_ids()
    assert not {"cell-inequality", "theorem-5.1"} & proved_ids
    assert "fact-4.1" in proved_ids
    result = bn.check_claim("identity-moments", quick=True)
    assert (result.evidence, result.prover, result.formal_statement) == ("tested", None, None)


def test_a_changed_constant_or_text_voids_only_its_claims():
    proved_ids = find_proved_ids(add_k_factor=Fraction(3))
    assert not {"proposition-4.1", "theorem-4.1", "theorem-5.1"} & proved_ids
    assert "lemma-4.3" in proved_ids
    edited = replace(CLAIMS["fact-4.1"], statement="Σ a/q ≥ 2·(Σ √a)².")
    assert find_proved_ids([edited, CLAIMS["fact-4.2"]]) == {"fact-4.2"}


def test_a_users_claim_cannot_borrow_a_builtin_theorem():
    assert bn.check_claim(replace(CLAIMS["fact-4.1"]), quick=True).evidence == "tested"


@pytest.mark.parametrize(
    ("claim_id", "constants", "expected"),
    [
        ("eq-4.7", {"factor": "1.0"}, ("proved", "coq")),
        ("eq-4.7", {"factor": 2}, ("tested", None)),
        ("eq-4.17", {"factor": "0.5"}, ("proved", "z3")),
        ("eq-4.6", {"learning_failure": -1}, ("tested", None)),
    ],
)
def test_a_constant_is_proved_only_if_that_value_was_checked(claim_id, constants, expected):
    result = bn.check_claim(claim_id, constants=constants, quick=True)
    assert (result.evidence, result.prover) == expected


def write_claim(tmp_path, coq_source, theorem="result"):
    (path := tmp_path / "proof.v").write_text(coq_source)
    return Claim(
        "own",
        parameters={"x": Rational(0, 1)},
        constants={"c": 1},
        sides=lambda x, c: (x, c),
        check=CoqProof(path, theorem),
    )


def test_without_coq_the_message_says_what_to_install(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert cli("audit", "eq-4.7", "--quick").out.startswith("eq-4.7: proved by Coq")
    run = cli("audit", "eq-4.7", "--quick", "--recheck")
    assert (run.code, run.out) == (2, "")
    assert "apt-get install coq libcoq-coquelicot" in run.err
    with pytest.raises(bn.InputError, match="apt-get install coq"):
        bn.check_claim(write_claim(tmp_path, ""), quick=True)


@requires_coq
def test_the_documented_coq_proof_is_accepted_for_its_constants(cli, tmp_path):
    page = (DOCS / "audit.md").read_text(encoding="utf-8")
    for language, name in (("coq", "bias.v"), ("py", "bias.py")):
        block = re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]
        (tmp_path / name).write_text(block, encoding="utf-8")
    run = cli("audit", tmp_path / "bias.py", "--quick", "--constant", "excess=2", "--json")
    (result,) = run.json()["claims"]
    assert (result["evidence"], result["prover"]) == ("proved", "coq"), result["check"]
    assert "expectation space p N" in result["formal_statement"]


UNSOUND_FILES = {
    "admitted": ("Theorem result : False. Admitted.", "depends on UserProof.result"),
    "disguised axiom": (
        "Module Classical_Prop. Axiom classic : False. End Classical_Prop.\n"
        "Theorem result : False. exact Classical_Prop.classic. Qed.",
        "depends on UserProof.Classical_Prop.classic",
    ),
    "unguarded recursion": (
        "Unset Guard Checking. Fixpoint loop (n : nat) : False := loop n.\n"
        "Theorem result : False. exact (loop 0). Qed.",
        "depends on UserProof.loop",
    ),
    "wrong proof": ("Theorem result : False. exact I. Qed.", 'proof.v", line 1'),
    "missing theorem": ("Theorem other : True. exact I. Qed.", "result was not found"),
}


@requires_coq
@pytest.mark.parametrize(("source", "message"), UNSOUND_FILES.values(), ids=list(UNSOUND_FILES))
def test_an_unsound_coq_file_fails_the_claim(source, message, tmp_path):
    result = bn.check_claim(write_claim(tmp_path, source), quick=True)
    assert (result.passed, result.evidence, result.prover) == (False, "none", None)
    assert message in result.check.summary


@requires_coq
def test_a_theorem_that_ignores_a_replaced_constant_does_not_prove_it(tmp_path):
    claim = write_claim(tmp_path, "Theorem result : forall c : nat, c = c. reflexivity. Qed.")
    assert bn.check_claim(claim, constants={"c": 2}, quick=True).evidence == "tested"


STATEMENT = """From Coq Require Export Reals Lra.
(** A comment. *)
Definition statement (factor : R) : Prop := (1 <= factor)%R.
"""


@pytest.fixture
def write_theorem(coq_directory):
    """Register, in place of the theorem of eq-4.7, one that compiles without the library."""
    shutil.rmtree(coq_directory)
    (coq_directory / "claims").mkdir(parents=True)
    (coq_directory / "Statement.v").write_text(STATEMENT)
    registration = Registration("BnDegree.Statement.statement", "BnDegree.Proof.holds")
    (coq_directory / "claims" / "example.toml").write_text(
        f'["eq-4.7"]\nstatement = "{registration.statement}"\ntheorem = "{registration.theorem}"'
    )

    def write_file(theorem_type, proof="unfold statement; autounfold with constants; lra. Qed."):
        imports = "From BnDegree Require Import Statement Constants."
        (coq_directory / "Proof.v").write_text(f"{imports} Theorem holds : {theorem_type}. {proof}")

    return write_file


@requires_coq
def test_a_recheck_compiles_the_proof_with_the_callers_constant(write_theorem):
    write_theorem("statement eq_4_7_factor")
    result = bn.check_claim("eq-4.7", constants={"factor": 2}, quick=True, recheck=True)
    assert result.evidence == "proved"
    assert "eq_4_7_factor = 2" in result.formal_statement
    result = bn.check_claim("eq-4.7", constants={"factor": "0.5"}, quick=True, recheck=True)
    assert (result.check.status, result.evidence) == ("inconclusive", "none")


@requires_coq
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("True", "exact I. Qed."), "does not prove BnDegree.Statement.statement"),
        (("statement 1",), "must mention eq_4_7_factor"),
        (("statement eq_4_7_factor", "Admitted."), "depends on Proof.holds"),
    ],
)
def test_a_recheck_rejects_a_theorem_that_is_not_the_claim(arguments, message, write_theorem):
    write_theorem(*arguments)
    result = bn.check_claim("eq-4.7", quick=True, recheck=True)
    assert not result.passed
    assert message in result.check.summary


@requires_coq
def test_an_equality_with_a_wrong_reference_value_is_rejected(monkeypatch):
    equality = Equality("third", "1 / 3", Fraction(1, 3) + Fraction(1, 10**30), "lra")
    link = SimpleNamespace(IMPORTS=(), generate_equalities=lambda random: [equality])
    monkeypatch.setattr(verification, "importlib", SimpleNamespace(import_module=lambda _: link))
    with (
        open_build({"BnDegree.Empty": ""}, None) as build,
        pytest.raises(ProofError, match="Links"),
    ):
        verification.verify_links(build)
