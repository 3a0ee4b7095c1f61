"""HTML templates. Every value is escaped, so names from users' files remain text."""

from functools import cache, singledispatch

import jinja2

from bndegree_fast.errors import InputError


@singledispatch
def build_context(result: object) -> dict[str, object]:
    """Return the template variables of the report on `result`, including `body` and `title`."""
    raise InputError(
        "result must be a Network or the result of a test, scan or search, "
        f"got {type(result).__name__}"
    )


def render_template(template: str, **values: object) -> str:
    """Render `template` from `templates/`. A complete page extends `base.html`."""
    return _create_environment().get_template(template).render(**values)


@cache
def _create_environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("bndegree.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
