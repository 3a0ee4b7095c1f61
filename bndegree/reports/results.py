"""Results and networks as HTML: a fragment for notebooks, and a self-contained page."""

from typing import Any

import bndegree.reports.degree
import bndegree.reports.learning  # noqa: F401  Importing these registers their result types.
from bndegree.io.opening import PathLike
from bndegree.io.writing import write_text
from bndegree.model.network import Network
from bndegree.reports.drawing import build_network_context
from bndegree.reports.pages import build_context, render_template


def render_fragment(result: Any) -> str:
    """Return the HTML that a notebook displays for `result`."""
    return render_template("fragment.html", **build_context(result))


def write_report(result: Any, path: PathLike) -> None:
    """Write a result or a network as one self-contained HTML page.

    Parameters
    ----------
    result : Network or result
        A network, or the return value of `degree_test`, `graph_test`, `degree_scan`, `learn` or
        `arc_probabilities`.
    path : str or os.PathLike
        The file to write. An existing file is replaced atomically.

    Raises
    ------
    InputError
        If `result` has no report or `path` is not writable.

    Examples
    --------
    >>> import bndegree as bn
    >>> network = bn.Network({"A": []}, {"A": [[0.5, 0.5]]})
    >>> bn.write_report(network, "network.html")
    """
    write_text(path, render_template("report.html", **build_context(result)))


@build_context.register
def _build_network_page(network: Network) -> dict[str, object]:
    title = "A Bayesian network"
    return {"body": "network.html", "title": title, **build_network_context(network.graph)}
