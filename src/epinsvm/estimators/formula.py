"""The estimator for a loss that the user writes down."""

import inspect
from annotationlib import Format
from typing import Any, Self

from epinsvm.estimators.base import MarginSVC
from epinsvm.losses.base import Loss
from epinsvm.losses.formula import Formula

_SHARED = list(inspect.signature(MarginSVC).parameters)


class FormulaSVC(MarginSVC):
    """Any continuous loss, from its formula. It may have kinks, and need not be convex.

    Parameters
    ----------
    formula : callable, default=None
        A NumPy function of the array u = 1 − y·f(x), such as `def cauchy(u, width)`, or a
        `Loss`, or a subclass of `Loss`. None is the hinge.
    **arguments
        The formula's further arguments, such as `width=0.5`. They are parameters like any other,
        so a search can tune them.
    """

    def __init__(
        self,
        formula: Any = None,
        C: float = 1.0,
        *,
        kernel: Any = "rbf",
        gamma: float | str = "scale",
        **arguments: Any,
    ) -> None:
        shared = {name: arguments.pop(name) for name in _SHARED if name in arguments}
        super().__init__(C, kernel=kernel, gamma=gamma, **shared)
        self.formula = formula
        if unknown := arguments.keys() - self._arguments().keys():
            raise TypeError(f"Neither FormulaSVC nor its formula has a parameter {min(unknown)!r}.")
        self.__dict__.update(arguments)

    # scikit-learn reads the parameters and their defaults from the signature.
    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            *list(inspect.signature(__init__).parameters.values())[:2],
            *inspect.signature(MarginSVC).parameters.values(),
        ]
    )

    def loss(self) -> Loss:
        formula = self.formula
        if formula is None or isinstance(formula, Loss):
            return formula or Loss()
        if not callable(formula):
            raise ValueError(f"formula must be a function of u or a Loss, not {formula!r}.")
        arguments, known = {}, self._arguments()
        for name, default in known.items():
            if name in (*_SHARED, "formula") or hasattr(type(self), name):
                raise ValueError(
                    f"The formula's argument {name!r} is a name that the estimator uses. Rename it."
                )
            value = vars(self).get(name)
            if value is not None:
                arguments[name] = value
            elif default is inspect.Parameter.empty:
                raise ValueError(f"The formula needs a value for its argument {name!r}.")
        if isinstance(formula, type) and issubclass(formula, Loss):
            return formula(**arguments)
        return Formula.of(formula, **arguments)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with the formula's arguments. None leaves one at its default."""
        arguments = {name: vars(self).get(name) for name in self._arguments()}
        return arguments | dict(super().get_params(deep))

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A new formula comes first, since it decides which others there are."""
        self.formula = params.pop("formula", self.formula)
        super().set_params(**params)
        return self

    def _arguments(self) -> dict[str, Any]:
        """The formula's arguments after u, with their defaults."""
        if isinstance(self.formula, Loss):
            return {}
        try:
            # Annotations may name what only a type checker imports.
            signature = inspect.signature(self.formula, annotation_format=Format.FORWARDREF)
        except TypeError, ValueError:  # No function, or one of NumPy's own.
            return {}
        found = list(signature.parameters.values())
        found = found if isinstance(self.formula, type) else found[1:]
        named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
        return {each.name: each.default for each in found if each.kind in named}
