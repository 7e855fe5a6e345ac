"""A Sphinx extension with the site's two adjustments."""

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


def _short_types(app: Any, _what: str, name: str, *_: Any) -> None:
    """Autodoc spells ``ArrayLike`` out as a union of ten types."""
    spelt = stringify_annotation(ArrayLike, "smart").split(" | ")
    known = app.env.temp_data.get("annotations", {}).get(name, {})
    for parameter, annotation in known.items():
        known[parameter] = annotation.replace(" | ".join(spelt), "ArrayLike")


def setup(app: Any) -> dict[str, bool]:
    app.connect("html-page-context", _without_thebe)
    app.connect("autodoc-process-signature", _short_types, priority=900)
    return {"parallel_read_safe": True}
