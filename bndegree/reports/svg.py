"""Conversion of SVG documents and matplotlib figures to inline HTML elements."""

import io
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def create_figure(width: float = 7.0, height: float = 3.5) -> Figure:
    """Return a figure of `width` × `height` inches that does not use pyplot's global state."""
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def render_figure(figure: Figure, description: str) -> Markup:
    """Return `figure` as a reproducible ``<svg>`` element whose text remains text."""
    import matplotlib

    document = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": description}):
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(document, format="svg", metadata=metadata)
    root = parse_svg(document.getvalue())
    # matplotlib's style sheet uses the selector `*`, which would apply to the whole page.
    for definitions in root.iter("defs"):
        definitions[:] = [child for child in definitions if child.tag != "style"]
    return serialize_svg(root, description)


def parse_svg(document: bytes) -> ElementTree.Element:
    """Parse `document` and drop its XML namespaces, which inline SVG does not use."""
    root = ElementTree.fromstring(document)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
    return root


def serialize_svg(root: ElementTree.Element, description: str) -> Markup:
    """Serialize `root` with `description` as its accessible name. All text is escaped."""
    root.attrib.update({"role": "img", "aria-label": description})
    return Markup(ElementTree.tostring(root, encoding="unicode"))
