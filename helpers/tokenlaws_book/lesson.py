"""All that a lesson asks of the book: its recorded results, and its experiment.

Saved copies of a lesson hold only names of exhibits. The numbers, and the sentences that quote
them, come from the installed package, so a copy stays true when the records change.
"""

import warnings
from dataclasses import dataclass
from typing import Any

from IPython.display import HTML, Markdown, display
from matplotlib_inline.backend_inline import set_matplotlib_formats

from tokenlaws import figures
from tokenlaws.support.errors import InputError, check_choice
from tokenlaws_book import exhibits, experiments, profiles, records
from tokenlaws_book.display import keep, plain_warning, put, remarks, settings_line
from tokenlaws_book.records import Record

__all__ = ["Chapter", "begin"]


def _show(exhibit: exhibits.Exhibit, run: Record, stored: bool) -> None:
    if (body := exhibit.render(run)) is None:
        return
    if exhibit.key:
        put(exhibit.caption(run, stored), body)
    else:
        display(Markdown(f"**Recorded run.** {body}" if stored else str(body)))


@dataclass(frozen=True, repr=False)
class Chapter:
    """An open lesson.

    Attributes:
        name: Its notebook's name.
        given: The parameters that papermill or its reader set.
    """

    name: str
    given: dict[str, Any]

    def show(self, *names: str) -> None:
        """Show figures, tables or sentences from the recorded run.

        Args:
            *names: The exhibits, in order.
        """
        known, run = exhibits.of(self.name), records.load(self.name)
        figures.style()
        for name in names:
            check_choice("exhibit", name, known)
            _show(known[name], run, stored=True)

    def chosen(self, name: str, otherwise: Any) -> Any:
        """Let a lesson follow a parameter, so that a batch needs no model but its own.

        Args:
            name: The parameter.
            otherwise: The lesson's own value.

        Returns:
            The parameter's value if it is not the default, and else ``otherwise``.
        """
        value = getattr(experiments.settings(self.name, **self.given), name)
        return otherwise if value == experiments.known(self.name)["quick"][name] else value

    def run(self, **changes: Any) -> Record:
        """Run the whole experiment, show its figures, and leave its tables in the notebook.

        Args:
            **changes: Parameters, such as ``profile="colab"``. They beat those at the top.

        Returns:
            The run, as ``records.read`` will find it.
        """
        given = self.given | changes
        display(HTML(settings_line(vars(experiments.settings(self.name, **given)), given)))
        run = experiments.run(self.name, **given)
        keep(run)  # before the figures, so that one which cannot be drawn loses nothing
        for source in run.about["sources"].values():
            remarks(source["name"], source["notes"])
        figures.style()
        if not run.about["parameters"].get("only"):  # a part lacks most of what figures compare
            for exhibit in exhibits.of(self.name).values():
                if exhibit.live:
                    _show(exhibit, run, stored=False)
        return run


def begin(name: str, namespace: dict[str, Any]) -> Chapter:
    """Take a notebook's parameters, so that a mistake in them stops it at once.

    They leave the namespace, where a lesson's own names could be taken for them.

    Args:
        name: The chapter, such as ``"03_bpe_emergence"``.
        namespace: The notebook's ``globals()``. A parameter that is ``...`` there follows the
            profile.

    Returns:
        The chapter, to show recorded results and to run its experiment.
    """
    if "profile" not in namespace:
        raise InputError("Run the cell of parameters above this one first.")
    names = ["profile", *experiments.known(name)["quick"], *profiles.injected(namespace)]
    values = {key: namespace.pop(key) for key in names if key in namespace}
    given = {key: value for key, value in values.items() if value is not ...}
    experiments.settings(name, **given)
    set_matplotlib_formats("retina")
    warnings.formatwarning = plain_warning
    return Chapter(name, given)
