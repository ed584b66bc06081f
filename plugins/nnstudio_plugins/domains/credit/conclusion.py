"""What is settled when training ends: the calibration, what later tabs need of the rows, and the verdict."""

from dataclasses import asdict

import numpy as np

from nnstudio.sdk import Array, Conclusion, Figure, Figures, Label, State, Study, Text, UserError, percent
from nnstudio.sdk.outcomes import outcomes
from nnstudio.sdk.risk import CALIBRATION, bad_position, chance, required_directions
from nnstudio.sdk.scores import SCORES
from nnstudio_plugins.domains.credit.bands import even_bands
from nnstudio_plugins.domains.credit.outcome import NOT_CLASSES
from nnstudio_plugins.domains.credit.scorecard import bands_in, card_of, fit_weights
from nnstudio_plugins.domains.credit.suspects import gives_away
from nnstudio_plugins.domains.credit.tested import Tested, held_out_odds

OWN_MODELS = ("risk-networks", "scorecard")  # calibrated as they learn
ORDER_KEEPING_STEPS = {"calendar", "fill", "ratios", "encode", "scale", "log", "quantile", "grubbs", "woe"}
FEWEST_TESTED, FEW_DEFAULTS = 3, 100
MISCALIBRATED = 13.8  # chi-square with two degrees of freedom, at one in a thousand


def conclude(study: Study, true_rate: float | None) -> Conclusion:
    held, k, rate = study.result.held_out, bad_position(study.setup), study.learned["rate"]
    if held is None or not study.classes:
        raise UserError(NOT_CLASSES)
    odds, bad = held_out_odds(study, held, {})
    if min(bad.sum(), (~bad).sum()) < FEWEST_TESTED:
        message = Text(
            "The test rows hold {bad} bad and {good} good accounts, too few to judge a model by. "
            "Set “Test on” to cross-validation, or add accounts.",
            bad=bad.sum(),
            good=(~bad).sum(),
        )
        raise UserError(message)
    weights = np.ones(2) if true_rate is None else np.array([(1 - true_rate) / (1 - rate), true_rate / rate])
    prior = float(np.log(weights[1] / weights[0]))
    mended = _recalibration(odds, bad, study)
    mends = mended is not None and study.model.plugin.id not in OWN_MODELS
    slope, shift = mended if mended and mends else (1.0, 0.0)
    state: State = {"prior": prior, "recalibrated": mends}
    if prior or mends:
        state[CALIBRATION] = [slope, (shift + prior) * (1 if k else -1)]
    odds = held_out_odds(study, held, state)[0]
    state |= {"tested": asdict(Tested.of(odds.round(2), bad, weights))} | _summaries(study)
    tested = Tested.of(odds, bad, weights)
    warning = _leak(state["card"]) or _directions(study) or _few(study)
    if mended and not mends:
        warning = warning or Text(
            "On the test rows it expected {expected} to go bad and {observed} did, and its probabilities were off by "
            "{gap} points on average, which is more than chance. See the Grades tab before you rely on them.",
            expected=percent(float(tested.predicted @ tested.shares)),
            observed=percent(tested.rate),
            gap=f"{100 * tested.calibration_error():.1f}",
        )
    return Conclusion(state, _sentence(study, bad), warning, _figures(study, tested))


def _recalibration(odds: Array, bad: Array, study: Study) -> tuple[float, float] | None:
    """Platt's slope and shift, if they fit the unseen accounts clearly better than the model's own log odds."""
    found = fit_weights(odds[:, None], bad.astype(float), study.ctx)
    slope, shift = float(found["weights"][0]), found["intercept"]
    before, after = (np.log(chance(np.where(bad, each, -each))).sum() for each in (odds, slope * odds + shift))
    return (slope, shift) if slope > 0 and 2 * (after - before) > MISCALIBRATED else None


def _summaries(study: Study) -> State:
    """Of all the training rows: the scorecard, and how each input is spread."""
    table, setup = study.table(), study.setup
    table = table.dropna(subset=[*setup.targets, *filter(None, [setup.time])])
    bad = outcomes(table[setup.targets[0]])[0] == bad_position(setup)
    inputs = table[[seen.name for seen in study.inputs if seen.used]]
    spreads = [asdict(even_bands(column, bad)) for _, column in inputs.items()]
    return {"card": card_of(inputs, bad, study.ctx), "spreads": spreads}


def _sentence(study: Study, bad: Array) -> Label:
    result, shown = study.result, SCORES["auc"].show
    auc, rival = result.scores[result.targets[0]]["auc"], result.baselines[0]
    # Hanley and McNeil, 1982.
    spreads = (bad.sum() - 1) * (auc / (2 - auc) - auc**2) + ((~bad).sum() - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    error = np.sqrt((auc * (1 - auc) + spreads) / bad.sum() / (~bad).sum())
    return Text(
        "Ranks unseen accounts by their risk of “{target}” = {bad} with AUC {auc} ± {margin}, "
        "against {theirs} for “{rival}”.",
        target=result.targets[0],
        bad=result.outputs[bad_position(study.setup)],
        auc=shown(auc),
        margin=shown(1.96 * error),
        theirs=shown(rival.scores[result.targets[0]]["auc"]),
        rival=rival.title,
    )


def _figures(study: Study, tested: Tested) -> Figures:
    scores = study.result.scores[study.result.targets[0]]
    error = Figure(
        Text("Calibration error"),
        Text("{gap} points", gap=f"{100 * tested.calibration_error():.1f}"),
        Text(
            "The gap between the predicted and the observed default rate, averaged over the deciles. "
            "With this many test accounts, chance alone gives about {gap} points.",
            gap=f"{100 * np.ptp(tested.by_tenth().limits(), axis=0).mean() / 4.9:.1f}",  # 95% spans 4.9 mean gaps
        ),
    )
    rate = Figure(
        Text("Default rate"), percent(tested.rate), Text("Among the unseen accounts, at the true rate if one is set.")
    )
    ranking = (Figure(SCORES[id].title, SCORES[id].show(scores[id]), SCORES[id].help) for id in ("auc", "gini", "ks"))
    return Figures((*ranking, error, rate))


def _leak(card: State) -> Label:
    for bands in filter(gives_away, bands_in(card)):
        return Text(
            "“{name}” all but gives the outcome away. Unless it is known on the day of the application, ignore it: "
            "these scores are too good to be true.",
            name=bands.name,
        )
    return ""


def _directions(study: Study) -> Label:
    required, model = required_directions(study.setup), study.model.plugin
    steps = {step.plugin.id for step in study.steps}
    keeps = model.id in OWN_MODELS and steps <= ORDER_KEEPING_STEPS and (model.id != "scorecard" or "woe" in steps)
    if required and not keeps:
        return Text("This set-up does not keep the required directions. The recommended one and the scorecard do.")
    for seen in study.inputs:
        for name in required:
            if seen.used and name in seen.formula and seen.name not in required:
                return Text(
                    "“{name}” also acts through the formula of “{other}”. Give that a direction too, or the "
                    "direction of “{name}” may not hold.",
                    name=name,
                    other=seen.name,
                )
    return ""


def _few(study: Study) -> Label:
    if (count := study.learned["defaults"]) >= FEW_DEFAULTS:
        return ""
    return Text(
        "There are only {count} bad accounts, so every figure here is rough. A policy needs some hundreds.", count=count
    )
