"""Altair charts as HTML that needs no network, on the site, in Jupyter and in Colab."""

import html
import json
import uuid
from functools import cache
from typing import Any

import altair as alt
import vl_convert

UNDESCRIBED = "A chart with controls."
_OPTIONS = json.dumps({"actions": False, "renderer": "svg"})
# After Back, a browser restores the controls that exist while a page loads, but not their chart.
_WHEN_LOADED = (
    "draw => document.readyState === 'complete' ? draw() : "
    "addEventListener('load', () => setTimeout(draw))"
)


@cache
def libraries() -> str:
    """Vega, Vega-Lite and their loader, as one script. Altair's own HTML would fetch them."""
    major, minor, _ = alt.SCHEMA_VERSION.split(".")
    bundle = vl_convert.javascript_bundle(None, f"{major}_{minor}")  # type: ignore[arg-type]
    return f"window.vegaEmbed || (() => {{{bundle}}})()"  # once, however many charts a page has


def markup(spec: dict[str, Any], alt_text: str = UNDESCRIBED) -> str:
    """A chart's specification as a piece of a page. Printed, it shows where its controls stand."""
    name = f"chart-{uuid.uuid4().hex}"
    data = json.dumps(spec).replace("<", "\\u003c")  # a user's text must not end the script
    return (
        f'<div class="tl-chart" role="group" aria-label="{html.escape(alt_text)}">'
        f'<div id="{name}"></div></div>'
        f'<script class="tl-vega">{libraries()}</script>'
        f"<script>({_WHEN_LOADED})(() => vegaEmbed('#{name}', {data}, {_OPTIONS}))</script>"
    )


def enable() -> None:
    """Let a cell that ends on a chart show it through :func:`markup`."""
    alt.renderers.register("tokenlaws", lambda spec: {"text/html": markup(spec)})
    alt.renderers.enable("tokenlaws")
