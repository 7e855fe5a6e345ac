"""A Sphinx extension with the site's adjustments."""

from typing import Any

from numpy.typing import ArrayLike
from sphinx.util.typing import stringify_annotation


def _without_thebe(_app: Any, _page: str, _template: str, context: dict[str, Any], _: Any) -> None:
    """Jupyter Book always loads Thebe, twice, which is an error. We have no button for it."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes}".lower()
    ]


def _no_markdown_download(
    _app: Any, page: str, _template: str, context: dict[str, Any], _: Any
) -> None:
    """A page's Markdown is of no use away from its figures and the pages that it links to."""
    for group in context["header_buttons"]:
        if group.get("label") == "download-buttons" and page.startswith("book/"):
            group["buttons"] = [button for button in group["buttons"] if "url" not in button]


def _whole_results(_app: Any, *arguments: Any) -> None:
    """Napoleon takes what precedes a result's first colon for a type. Give it an empty one."""
    lines = arguments[-1]
    for number, line in enumerate(lines):
        if line in ("Returns:", "Yields:"):
            lines[number + 1] = f"    : {lines[number + 1].lstrip()}"


def _short_types(app: Any, _what: str, name: str, *_: Any) -> None:
    """Autodoc spells ``ArrayLike`` out as a union of ten types."""
    spelt = stringify_annotation(ArrayLike, "smart").split(" | ")
    known = app.env.temp_data.get("annotations", {}).get(name, {})
    for parameter, annotation in known.items():
        known[parameter] = annotation.replace(" | ".join(spelt), "ArrayLike")


def setup(app: Any) -> dict[str, bool]:
    app.connect("html-page-context", _without_thebe)
    app.connect("html-page-context", _no_markdown_download, priority=900)
    app.connect("autodoc-process-docstring", _whole_results, priority=100)
    app.connect("autodoc-process-signature", _short_types, priority=900)
    return {"parallel_read_safe": True}
