"""A fit's results table, laid out as readers of statsmodels know it."""

from dataclasses import dataclass
from html import escape

import pandas as pd
from scipy import special

from lagwise.core.findings import Z_95
from lagwise.core.wording import number


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    title: str
    facts: dict[str, str]  # the sample, σ² and the criteria
    table: pd.DataFrame  # a row for each coefficient

    def __repr__(self) -> str:
        facts = pd.Series(self.facts).to_string()
        terms = self.table.to_string(float_format=number, na_rep="–") if len(self.table) else ""
        return "\n\n".join(filter(None, [self.title, facts, terms]))

    def _repr_html_(self) -> str:
        facts = "; ".join(f"{name}: {value}" for name, value in self.facts.items())
        terms = self.table.to_html(float_format=number, na_rep="–") if len(self.table) else ""
        return f"<p><strong>{escape(self.title)}</strong></p><p>{escape(facts)}</p>{terms}"


def wald_table(coefficients: pd.Series, errors: pd.Series) -> pd.DataFrame:
    """Each coefficient's z test and 95% interval."""
    z = coefficients / errors
    reach = Z_95 * errors
    return pd.DataFrame(
        {
            "coef": coefficients,
            "std err": errors,
            "z": z,
            "P>|z|": 2 * special.ndtr(-z.abs()),
            "[0.025": coefficients - reach,
            "0.975]": coefficients + reach,
        }
    )
