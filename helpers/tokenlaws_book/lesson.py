"""All that a lesson asks of the book: its parameters, its recorded results and its experiment.

Saved copies of a lesson hold only names of exhibits. The numbers, and the sentences that quote
them, come from the installed package, so a copy stays true when the records change.
"""

import warnings
from dataclasses import dataclass
from typing import Any

from IPython.display import HTML, Markdown, display
from matplotlib_inline.backend_inline import set_matplotlib_formats

from tokenlaws import corpora, figures
from tokenlaws_book import charts, exhibits, experiments, profiles, records
from tokenlaws_book.display import keep, plain_warning, put, remarks, settings_line
from tokenlaws_book.records import Record

__all__ = ["Chapter", "begin"]

# A profile chooses the lesson's text too. Its sizes are for the experiment alone, because the
# lesson must stay short.
_FROM_THE_PROFILE = ("corpus", "model", "models", "instruction")


@dataclass(frozen=True, repr=False)
class Chapter:
    """An open lesson.

    Attributes:
        name: Its notebook's name.
        given: The parameters that papermill or its reader set.
        run_experiment: False makes :meth:`run` skip the experiment.
    """

    name: str
    given: dict[str, Any]
    run_experiment: bool = True

    def _show(self, names: list[str], run: Record, recorded: bool) -> None:
        figures.style()
        for name in names:
            caption, body = exhibits.render(self.name, name, run, recorded)
            if caption:
                put(caption, body)
            elif body:
                display(Markdown(f"**Recorded run.** {body}" if recorded else str(body)))

    def show(self, *names: str) -> None:
        """Show figures, tables or sentences from the recorded run.

        Args:
            *names: The exhibits, in order.
        """
        self._show(list(names), records.load(self.name), recorded=True)

    def chosen(self, name: str, otherwise: Any) -> Any:
        """Let a lesson follow a parameter, whether it was given or comes from the profile.

        Args:
            name: The parameter.
            otherwise: The lesson's own value.

        Returns:
            The parameter's value if it is not the default, and else ``otherwise``.
        """
        value = getattr(experiments.settings(self.name, **self.given), name)
        return otherwise if value == profiles.installed(self.name)["quick"][name] else value

    def run(self, **changes: Any) -> Record | None:
        """Run the whole experiment, show its figures, and leave its tables in the notebook.

        Args:
            **changes: Parameters, such as ``profile="colab"``. They beat those at the top.

        Returns:
            The run, as ``records.read`` will find it, or None if it was skipped.
        """
        if not self.run_experiment:
            display(Markdown("The experiment was skipped, because `run_experiment` is False."))
            return None
        given = self.given | changes
        display(HTML(settings_line(experiments.parameters(self.name, **given), given)))
        run = experiments.run(self.name, **given)
        keep(run)  # before the figures, so that one which cannot be drawn loses nothing
        for source in run.about["sources"].values():
            remarks(source["name"], source["notes"])
        if not run.about["parameters"].get("only"):  # a part lacks most of what figures compare
            self._show(exhibits.live(self.name), run, recorded=False)
        return run


def begin(name: str, namespace: dict[str, Any]) -> Chapter:
    """Take a notebook's parameters, so that a mistake in them stops it at once.

    A parameter counts as given if papermill passed it, or if its value is not the default. The
    experiment takes the others from the profile. In the notebook, ``reading`` gains every reading
    option that is set, and the corpus and the model follow the profile.

    Args:
        name: The chapter, such as ``"03_bpe_emergence"``.
        namespace: The notebook's ``globals()``.

    Returns:
        The chapter, to show recorded results and to run its experiment.
    """
    own = profiles.installed(name)["quick"]
    defaults = {"profile": "quick"} | vars(corpora.Reading()) | own
    passed = profiles.injected(namespace)
    given = profiles.shaped("reading", namespace.get("reading", {}), {})
    for key in dict.fromkeys([*defaults, *passed]):
        value = namespace.get(key, ...)
        is_set = value is not ... and (key in passed or value != defaults[key])
        if is_set and key not in ("reading", "run_experiment"):
            given = given | {key: value}
    wanted = profiles.shaped("run_experiment", namespace.get("run_experiment", True), True)
    chapter, settings = Chapter(name, given, wanted), experiments.settings(name, **given)
    for key, default in own.items():
        if key in given:
            namespace[key] = getattr(settings, key)
        elif key in _FROM_THE_PROFILE:
            namespace[key] = chapter.chosen(key, default)
    namespace["reading"] = settings.reading
    set_matplotlib_formats("retina")
    charts.enable()
    warnings.formatwarning = plain_warning
    return chapter
