"""The inverse roots of a model's factors, which lie inside the unit circle if it is sound."""

from itertools import product

from lagwise.sarima.estimate import Estimate

CANCELLING = 0.1  # an AR and an MA root this close change the spectrum by little
SLOW = 0.97  # a modulus beyond which a shock takes over 20 steps to halve


def reading(estimate: Estimate) -> str:
    moduli = {each.title: max(abs(each.roots)) for each in estimate.factors if each.x}
    if not moduli:
        return "The model has no AR or MA terms, and so no roots."
    name = max(moduli, key=moduli.__getitem__)
    verdict = "stationary and invertible"
    if estimate.unit_root_factors:
        verdict = "near a unit root"
    elif moduli[name] > SLOW:
        verdict += ", but only just"
    text = f"The model is {verdict}: the largest modulus is {moduli[name]:.3f} ({name})."
    for ar, ma in (estimate.factors[:2], estimate.factors[2:]):
        for one, other in product(ar.roots, ma.roots):
            if abs(one - other) < CANCELLING and one.imag >= 0:
                text += (
                    f" The {ar.title} root {written(one)} and the {ma.title} root {written(other)} "
                    "nearly cancel, so a term fewer on each side may fit as well."
                )
                break
    return text


def written(root: complex) -> str:
    text = f"{root.real:.2f}" + (f" ± {abs(root.imag):.2f}i" if abs(root.imag) > 0.005 else "")
    return text.replace("-", "−")
