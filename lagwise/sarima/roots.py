"""The inverse roots of a model's factors, which lie inside the unit circle if it is sound."""

from itertools import product
from typing import NamedTuple

import numpy as np

from lagwise.sarima import parameters
from lagwise.sarima.estimate import Estimate

NAMES = ("AR", "MA", "Seasonal AR", "Seasonal MA")
CANCELLING = 0.1  # an AR and an MA root this close change the spectrum by little
NEAR_UNIT = 0.97


class Factor(NamedTuple):
    name: str
    roots: np.ndarray  # inverse roots; those of a seasonal factor are in B to the season
    spacing: int

    @property
    def in_steps(self) -> np.ndarray:
        """The inverse roots in B itself: a seasonal root is one for each step of the season."""
        turns = np.exp(2j * np.pi * np.arange(self.spacing) / self.spacing)
        return np.outer(self.roots ** (1 / self.spacing), turns).ravel()


def factors(estimate: Estimate) -> list[Factor]:
    """AR, MA, seasonal AR and seasonal MA; those that the model lacks have no roots."""
    period = estimate.problem.preprocessing.period
    parts = map(parameters.to_coefficients, parameters.split(estimate.orders, estimate.x.tolist()))
    return [
        Factor(name, np.roots([1.0, *np.negative(part)]).astype(complex), spacing)
        for name, part, spacing in zip(NAMES, parts, (1, 1, period, period), strict=True)
    ]


def reading(estimate: Estimate) -> str:
    found = factors(estimate)
    moduli = {each.name: np.abs(each.roots).max() for each in found if len(each.roots)}
    if not moduli:
        return "The model has no AR or MA terms, and so no roots."
    name = max(moduli, key=moduli.__getitem__)
    largest = f"the largest modulus is {moduli[name]:.3f} ({_lower(name)})"
    sentences = [f"The model is stationary and invertible: {largest}."]
    if estimate.edges or moduli[name] > NEAR_UNIT:
        sentences = [f"The model is near a unit root: {largest}."]
    for ar, ma in (found[:2], found[2:]):
        close = (
            pair for pair in product(ar.roots, ma.roots) if abs(pair[0] - pair[1]) < CANCELLING
        )
        for one, other in [pair for pair in close if pair[0].imag >= 0][:1]:
            sentences.append(
                f"The {_lower(ar.name)} root {written(one)} and the {_lower(ma.name)} root "
                f"{written(other)} nearly cancel, so a term fewer on each side may fit as well."
            )
    return " ".join(sentences)


def written(root: complex) -> str:
    text = f"{root.real:.2f}" + (f" ± {abs(root.imag):.2f}i" if abs(root.imag) > 0.005 else "")
    return text.replace("-", "−")


def _lower(name: str) -> str:
    return name.replace("Seasonal", "seasonal")
