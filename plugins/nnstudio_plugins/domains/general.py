"""The card for tables of any subject."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Domain, Example, Text, hookimpl

TARGET = "Strength (MPa)"
WORDS = (
    Text("Sample no."), Text("Cement (kg/m³)"), Text("Fly ash (kg/m³)"), Text("Water (kg/m³)"), Text("Age (days)"),
    Text("Temperature (°C)"), Text("Curing"), Text("moist"), Text("air"), Text("Strength (MPa)"),
)  # fmt: skip


class General(Domain):
    id = "general"
    title = Text("Any table")
    summary = Text(
        "Predict a number or a class from the other columns. "
        "The example predicts the strength of concrete from its mix, on simulated data."
    )
    order = 5

    def example(self) -> Example:
        """Abrams' water-to-binder law with an ageing curve, and 4% of testing scatter."""
        import pandas as pd

        rng, count = np.random.default_rng(0), 1220
        cement, water = rng.uniform(200, 480, count).round(), rng.uniform(150, 210, count).round()
        ash = (rng.uniform(20, 140, count) * (rng.random(count) < 0.6)).round()
        age = rng.choice([3, 7, 14, 28, 56, 90], count)
        warmth = rng.normal(21, 5, count).round(1)
        moist = rng.random(count) < 0.65
        maturity = age * np.exp((warmth - 20) / 25)
        binder = cement + ash * maturity / (maturity + 35)
        strength = 120 / 9 ** (water / binder) * maturity / (4 + 0.85 * maturity) * np.where(moist, 1, 0.84)
        table = pd.DataFrame(
            {
                "Sample no.": np.arange(1, count + 1),
                "Cement (kg/m³)": cement,
                "Fly ash (kg/m³)": ash,
                "Water (kg/m³)": water,
                "Age (days)": age,
                "Temperature (°C)": np.where(rng.random(count) < 0.02, np.nan, warmth),
                "Curing": np.where(moist, "moist", "air"),
                TARGET: (strength * rng.normal(1, 0.04, count)).round(1),
            }
        )
        new_rows = table[1200:].drop(columns=TARGET).reset_index(drop=True)
        return Example(Text("Concrete strength (simulated)"), table[:1200], (TARGET,), new_rows).translated(WORDS)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [General]
