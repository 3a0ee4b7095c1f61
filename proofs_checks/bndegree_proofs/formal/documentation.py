"""The generated part of the manual's page on the proofs."""

import re
import textwrap
from collections.abc import Mapping

from bndegree_proofs.claim import Claim
from bndegree_proofs.formal.manifest import ManifestEntry
from bndegree_proofs.formal.sources import get_defining_module, get_module_path, read_registrations
from bndegree_proofs.registry import load_claim_groups

GENERATED_MARKER = "<!-- `make proofs-update` generates the rest of this page. -->"
_COQ_URL = "../proofs_checks/bndegree_proofs/coq"


def update_page(page: str, entries: Mapping[str, ManifestEntry]) -> str:
    """Replace what follows `GENERATED_MARKER` in `page` with a section for each of `entries`."""
    blocks = [page.partition(GENERATED_MARKER)[0] + GENERATED_MARKER]
    statements = {claim_id: x.statement for claim_id, x in read_registrations().items()}
    for title, claims in load_claim_groups().items():
        if proved_claims := [claim for claim in claims if claim.id in entries]:
            blocks.append(f"## {title}")
        for claim in proved_claims:
            blocks += _render_claim(claim, entries[claim.id], statements[claim.id])
    return "\n\n".join(blocks) + "\n"


def _render_claim(claim: Claim, entry: ManifestEntry, statement: str) -> list[str]:
    path = get_module_path(get_defining_module(statement)).as_posix()
    values = ", ".join(f"`{name}` = {value}" for name, value in entry.constants.items())
    refutation = " Coq also refutes the printed text." if entry.refutation else ""
    items = {
        "Printed": claim.printed_statement
        and _escape_markdown(claim.printed_statement) + refutation,
        "Proved": _escape_markdown(entry.description),
        "Assumes": ", ".join(f"`{claim_id}`" for claim_id in entry.hypotheses),
        "Constants": values,
    }
    lines = (
        textwrap.fill(
            f"- **{label}:** {text}",
            100,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for label, text in items.items()
        if text
    )
    # A wrapped line must not start like a nested list item or a quotation.
    body = re.sub(r"^  (\d*)([-+>]|(?<=\d)[.)]) ", r"  \1\\\2 ", "\n".join(lines), flags=re.M)
    return [f"### `{claim.id}`", f"{claim.location}. [{path}]({_COQ_URL}/{path})", body]


def _escape_markdown(text: str) -> str:
    return re.sub(r"\*|(?<!\w)_|_(?!\w)|<(?=\w)|(?<=\])\(|~", r"\\\g<0>", text)
