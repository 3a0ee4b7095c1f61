"""The audit as an HTML page or fragment."""

from typing import TYPE_CHECKING

from bndegree.reports.audit_figures import plot_experiment
from bndegree.reports.pages import render_template
from bndegree.reports.svg import render_figure
from bndegree.results.audit import Audit
from bndegree.results.audit_tables import build_sample_size_records
from bndegree_proofs.registry import get_claim, load_claim_groups

if TYPE_CHECKING:
    from bndegree.results.claim import ClaimResult

_MAIN_CLAIM_IDS = ("theorem-1.1", "lemma-4.1", "proposition-4.2", "affinity-bound")


def render_audit(audit: Audit, *, is_page: bool) -> str:
    """Render `audit` as a complete page if `is_page`, and otherwise as a notebook fragment."""
    results = {result.id: result for result in (*audit.claims, *audit.dependencies)}
    titles = {claim.id: title for title, claims in load_claim_groups().items() for claim in claims}
    groups: dict[str, list[ClaimResult]] = {}
    for result in results.values():
        title = titles[result.id] if result.is_builtin else "Your claims"
        groups.setdefault(title, []).append(result)
    return render_template(
        "audit_page.html" if is_page else "audit_fragment.html",
        audit=audit,
        groups=groups,
        results=results,
        dependents={key: [x.id for x in results.values() if key in x.depends] for key in results},
        constants=[row.to_dict() for row in audit.constants],
        sample_sizes=build_sample_size_records() if audit.constants else [],
        figures=[(x, render_figure(plot_experiment(x), x.title)) for x in audit.experiments],
        trees=[_build_dependency_tree(claim_id, set()) for claim_id in _MAIN_CLAIM_IDS],
    )


def render_claim(result: ClaimResult) -> str:
    """Render one claim as a notebook fragment."""
    return render_audit(Audit((result,)), is_page=False)


def _build_dependency_tree(claim_id: str, visited: set[str]) -> dict[str, object]:
    dependencies = () if claim_id in visited else get_claim(claim_id).depends
    visited.add(claim_id)
    return {"id": claim_id, "children": [_build_dependency_tree(x, visited) for x in dependencies]}
