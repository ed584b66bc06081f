"""The table of docs/applications.md: each application's classic set-up, its default and a simple baseline.

python benchmarks/applications.py DATA_FOLDER [ID ...]

All three are tested on the same rows. Another file can import `Case` and `main`, and bring cases of its own.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

import nnstudio
from nnstudio.core.registry import registry
from nnstudio.sdk.scores import SCORES


@dataclass(frozen=True)
class Case:
    domain: str
    score: str  # its id; of several targets, the mean is shown
    data: str = "Simulated"
    table: Callable[[Path], pd.DataFrame] | None = None  # from the data folder; by default the example
    keywords: dict = field(default_factory=dict)  # of nnstudio.train


def gas_turbine(folder):
    """Its rows are consecutive hours, so the test is on the latest."""
    table = nnstudio.read(folder / "power/gas_turbine_2015.csv")
    return table.assign(hour=np.arange(len(table)))


def german_loans(folder):
    return nnstudio.read(folder / "credit/german.data").set_axis([*(f"A{k}" for k in range(1, 21)), "class"], axis=1)


def read(name):
    return lambda folder: nnstudio.read(folder / name)


FOLDS = {"validation.method": "kfold"}
CASES = [
    Case(
        "small-loan-risk", "auc", "German credit (stand-in)", german_loans, {"target": "class", "options": FOLDS}
    ),
    Case("supply-chain-risk", "auc"),
    Case("lending-platform-risk", "auc"),
    Case(
        "financial-distress", "auc", "Polish firms", read("credit/polish_bankruptcy.arff"),
        {"target": "class"},
    ),
    Case("network-security", "mae"),
    Case("software-project-risk", "mae"),
    Case(
        "customer-segments", "auc", "Telecom churn", read("tables/telecom_churn.csv"),
        {"target": "Churn", "ignore": ["FN", "FP"], "options": FOLDS},
    ),
    Case("weld-bead", "mae"),
    Case(
        "weld-bead", "mae", "Weld beads (stand-in)", read("tables/weld_beads.csv"),
        {
            "target": ["width", "high", "depth"],
            "roles": {"feed": "velocity"},
            "ignore": ["num", "cputime_dif", "image", "time", "volume", "wire_l"],
        },
    ),
    Case("microwave-heating", "mae"),
    Case("boiler-combustion", "mae"),
    Case(
        "boiler-combustion", "mae", "Gas turbine (stand-in)", gas_turbine,
        {"target": ["CO", "NOX"], "time": "hour"},
    ),
]  # fmt: skip


def measure(case, folder):
    """One line of the table."""
    domain = registry().find("domain", case.domain)
    if case.table:
        table, keywords = case.table(folder), case.keywords
    else:
        example = domain().example()
        table, keywords = example.table, {"target": example.targets, "options": example.settings} | case.keywords

    keywords = keywords | {"options": {"validation.refit": False} | keywords.get("options", {})}

    def shown(scores):
        value = np.mean([each[case.score] for each in scores.values()])
        return SCORES[case.score].show(value) if SCORES[case.score].share else f"{value:#.3g}"

    default = nnstudio.train(table, domain=case.domain, **keywords)
    classics = (
        f"{preset.title}: {shown(nnstudio.train(table, domain=case.domain, preset=preset.id, **keywords).scores)}"
        for preset in domain.presets
        if preset.id in domain.comparison
    )
    baseline, scores = next(iter(default.baselines.items()))
    return (
        f"`{case.domain}`", f"{case.data}, {len(table):,} rows", case.score.upper(), "; ".join(classics),
        shown(default.scores), f"{baseline}: {shown(scores)}",
    )  # fmt: skip


def main(cases):
    folder, *ids = sys.argv[1:]
    print("| Application | Data | Score | Classic | Default | Baseline |\n|---|---|---|---|---|---|")
    for case in cases:
        if case.domain in ids or not ids:
            print("|", " | ".join(measure(case, Path(folder))), "|", flush=True)


if __name__ == "__main__":
    main(CASES)
