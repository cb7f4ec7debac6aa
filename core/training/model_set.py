"""The models of a laboratory's tests."""

from dataclasses import dataclass

from core.training.trained import TrainedModel


@dataclass(frozen=True, eq=False)
class ModelSet:
    """A model for each test. `target` is that of the result to predict."""

    target: TrainedModel
    others: tuple[TrainedModel, ...] = ()

    def of_test(self, meaning: str) -> TrainedModel | None:
        """The model of another test than the target's, such as "compressive_strength"."""
        return next((model for model in self.others if model.table.target.meaning == meaning), None)
