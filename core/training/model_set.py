"""The models of a laboratory's tests."""

from dataclasses import dataclass
from typing import Self

from core.data.programme import STANDARD_AGE
from core.training.trained import TrainedModel


@dataclass(frozen=True, eq=False)
class ModelSet:
    """A model for each test. `target` is that of the result to predict."""

    target: TrainedModel
    others: tuple[TrainedModel, ...] = ()

    @classmethod
    def of(cls, model: TrainedModel) -> Self:
        """With those that were trained beside it."""
        return cls(model, model.others)

    @property
    def by_header(self) -> dict[str, TrainedModel]:
        return {model.table.target.header: model for model in (self.target, *self.others)}

    def of_test(self, meaning: str) -> TrainedModel | None:
        """The model of another test than the target's. Of several of one kind, that at 28 days, or else the fullest."""
        found = [model for model in self.others if model.table.target.meaning == meaning]
        return max(found, key=lambda model: (model.table.target.age == STANDARD_AGE, len(model.table)), default=None)
