"""Text and HTML forms of a result that consists of a few sentences."""

from bndegree.formatting import wrap_paragraphs


class TextSummaryMixin:
    """Mixin that derives `__str__` and `_repr_html_` from `lines`."""

    @property
    def lines(self) -> list[str]:
        """The sentences of the summary, the main one first."""
        raise NotImplementedError

    def __str__(self) -> str:
        return wrap_paragraphs(self.lines)

    def _repr_html_(self) -> str:
        from bndegree.reports.pages import render_template

        return render_template("fragment.html", body="summary.html", lines=self.lines)
