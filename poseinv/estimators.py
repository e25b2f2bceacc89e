"""What our scikit-learn estimators share."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags


class FaceEstimator(BaseEstimator):
    """An estimator whose X is faces (n, L, 2). A part that is left as None has the default in `default_parts`."""

    default_parts: ClassVar[dict[str, Callable[[], Any]]] = {}

    def new_part(self, name: str) -> Any:
        """An unfitted copy of the parameter `name`, or its default."""
        given = getattr(self, name)
        return self.default_parts[name]() if given is None else clone(given, safe=False)

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. A default part's parameters, such as process__max_iter, can be set too."""
        for name in self.default_parts:
            if getattr(self, name) is None and any(key.startswith(f"{name}__") for key in params):
                setattr(self, name, self.new_part(name))
        return super().set_params(**params)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags
