"""The settings that decide how the next token is chosen."""

from dataclasses import dataclass, fields

from tokenlaws.support.errors import check_integer, check_number


@dataclass(frozen=True)
class Decoding:
    """How the next token is chosen. The default samples from the model's own distribution.

    Attributes:
        temperature: Divides the logits. 0 is greedy decoding.
        top_k: Keep the k most probable tokens. 0 keeps all.
        top_p: Then keep the fewest most probable tokens whose mass reaches p. Tokens tied with
            the last one kept are kept too.
        min_p: Then keep the tokens that are at least this share as probable as the most probable
            one (Nguyen and others 2024). 0 keeps all.

    Example:
        >>> from tokenlaws.models.generation import Decoding
        >>> Decoding(temperature=0.8, top_k=50)
        Decoding(temperature=0.8, top_k=50, top_p=1.0, min_p=0.0)
    """

    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0

    def __post_init__(self) -> None:
        check_number("temperature", self.temperature, 0, 100)
        check_integer("top_k", self.top_k)
        check_number("top_p", self.top_p, 1e-6, 1)
        check_number("min_p", self.min_p, 0, 1)
        # 1 and 1.0 must name the same stored shards.
        for field in fields(self):
            object.__setattr__(self, field.name, field.type(getattr(self, field.name)))  # type: ignore[operator]
