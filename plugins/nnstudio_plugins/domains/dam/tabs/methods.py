"""The accepted methods side by side, and the regression's equation."""

from typing import Any, Literal

import numpy as np

from nnstudio.sdk import Array, Dataset, Grid, Label, ModelChoice, Note, Study, Text, View, option, percent, show
from nnstudio.sdk.phrases import made_name
from nnstudio.sdk.portable import arrays_of
from nnstudio.sdk.scores import regression_scores
from nnstudio.sdk.text import joined
from nnstudio_plugins.domains.dam.tabs import base
from nnstudio_plugins.domains.dam.terms import LoadTerms, day_numbers, site, terms


class Methods(base.InstrumentTab):
    id = "dam-methods"
    title = Text("Methods")
    summary = Text("This model beside the accepted ones on the same unseen readings, and the regression's equation.")
    order = 4

    class Options(base.InstrumentTab.Options):
        equation: Literal["season", "means"] = option(
            "season",
            Text("Equation"),
            Text("Which stepwise regression to write out."),
            labels={"season": Text("HST: season"), "means": Text("HTT: temperatures")},
        )

    def views(self, study: Study) -> list[View]:
        name = self.chosen(study)[1]
        return [*_side_by_side(study, name), *_equation(study, name, self.options.equation)]


def _side_by_side(study: Study, name: str) -> list[View]:
    if study.result.held_out is None or not len(tested := study.result.tested(name)):
        return []
    rivals = [(title, result) for title, result in study.rivals() if result.held_out and name in result.targets]
    guesses: dict[Label, Any] = {Text("This model"): tested["predicted"]}
    guesses |= {each.title: tested[number] for number, each in enumerate(study.result.baselines[:-2])}
    guesses |= {title: result.tested(name)["predicted"] for title, result in rivals}
    rows = tuple((title, *_measures(tested["actual"].to_numpy(), each.to_numpy())) for title, each in guesses.items())
    header = (
        Text("Method"), Text("Multiple correlation"), Text("Residual sum of squares"), Text("Mean relative error"),
        Text("Residual range"), Text("Average error"),
    )  # fmt: skip
    grid = Grid(Text("“{name}”, on {count} later readings", name=name, count=len(tested)), header, rows)
    hint = Text("“Compare with the classic set-ups”, on the Model page, adds the BP network and GRNN.")
    return [grid] if rivals else [grid, Note(hint)]


def _measures(actual: Array, predicted: Array) -> tuple[Label | float, ...]:
    """A displacement passes through zero, so the relative error is that of the sums, not of each reading."""
    scores, residuals = regression_scores(actual, predicted), actual - predicted
    spread = Text("{low} to {high}", low=residuals.min(), high=residuals.max())
    relative = percent(scores.get("wape", np.nan))
    return scores.get("r", np.nan), float(residuals @ residuals), relative, spread, scores["mae"]


def _equation(study: Study, name: str, form: str) -> list[View]:
    daily, setup = study.history(), study.setup
    loads = {seen.name for seen in study.inputs if seen.used} & {str(setup.time)}.union(*setup.roles.values())
    made = terms(arrays_of(daily[[column for column in daily.columns if column in loads]]), form, **site(setup))
    X, y = np.column_stack(list(made.values())), daily[name].to_numpy()
    early = day_numbers(daily[str(setup.time)].to_numpy()) <= study.concluded["instruments"][name]["last"]
    rows = early & ~np.isnan(X.sum(axis=1) + y)
    names = tuple(made_name(term, LoadTerms.phrases) for term in made)
    data = Dataset(X[rows], y[rows, None], "regression", names, (name,))
    stepwise = study.ctx.create(ModelChoice(id="stepwise"))
    state = stepwise.fit(data, study.ctx)
    constant, *each = stepwise.predict(state, np.eye(len(made) + 1, len(made), -1))[:, 0]
    weights = np.array(each) - constant
    products = (
        joined([f"{'+' if weight > 0 else '−'} {abs(weight):.7g}", term], "·")
        for term, weight in zip(names, weights, strict=True)
        if weight
    )
    equation = joined([f"{name} = {constant:.7g}", *products], " ")
    fitted = regression_scores(y[rows], constant + X[rows] @ weights)
    key = Text(
        "H is the water level less {level}; t is the days since {date}, over 100; s is 2π × the day of the year over "
        "365.25. T and R are the air temperature and rainfall, as means over the last days, and Tc is a "
        "thermometer. Fitted to all {count} readings: multiple correlation {r}, residual deviation {rmse}.",
        level=f"{setup.domain['datum']['level']:.10g}",
        date=np.datetime64(int(setup.domain["datum"]["day"]), "D"),
        count=len(data.X),
        r=show(fitted.get("r", np.nan)),
        rmse=fitted["rmse"],
    )
    return [Note(equation, "info"), Note(key), *stepwise.views(state, data)]
