"""The settings and the models that chapters 4 and 5 share."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from tokenlaws import corpora
from tokenlaws_book import experiments
from tokenlaws_book.arms import Arms
from tokenlaws_book.experiments import Results
from tokenlaws_book.shared import lineup
from tokenlaws_book.shared.lineup import Model, Plan

Texts = dict[int | None, Sequence[corpora.Corpus]]  # training and held-out documents, by limit


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    """Those from ``layers`` to ``matrix_rate`` make a ``training.Recipe``."""

    boundary: str
    depths: list[int]
    word_depths: list[int]
    layers: int
    width: int
    heads: int
    context: int
    dropout: float
    epochs: int
    steps: int | None
    batch_size: int
    optimizer: str
    learning_rate: float
    matrix_rate: float
    longer_epochs: int
    control_stop: float
    held_out: int
    arms: Arms
    only: list[str]

    def plans(self) -> list[Plan]:
        """A plan for each depth of each arm, whether or not ``only`` names it."""
        from tokenlaws.models import training

        names = [field.name for field in fields(training.Recipe) if hasattr(self, field.name)]
        return lineup.plan(
            self.arms,
            training.Recipe(**{name: getattr(self, name) for name in names}),
            boundary=self.boundary,
            depths=self.depths,
            word_depths=self.word_depths,
            longer_epochs=self.longer_epochs,
            control_stop=self.control_stop,
            held_out=self.held_out,
            limit=self.limit,
        )


def read(results: Results, settings: Settings, limits: Sequence[int | None]) -> Texts:
    """The corpus, split once for each distinct limit."""
    texts: Texts = {}
    for limit in dict.fromkeys(limits):
        both = corpora.train_test(settings.corpus, limit, settings.seed, **settings.reading)
        texts[limit] = [results.uses(docs) for docs in both]
    return texts


def fit(plans: Sequence[Plan], texts: Texts) -> list[Model]:
    """Train each model, or pick it up from the cache."""
    return [lineup.fit(plan, *texts[plan.limit]) for plan in plans]
