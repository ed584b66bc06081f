"""Groups of similar rows, found without the target and then shown beside it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Dataset, Grid, ModelChoice, Note, State, Study, Text, UserError, View, option, percent
from nnstudio.sdk.clusters import sample_rows, silhouette
from nnstudio.sdk.members import fit_member, member_model, predict_member
from nnstudio.sdk.scores import judged_classes

if TYPE_CHECKING:
    from pandas import DataFrame

SEGMENT = Text("Segment")
TRAITS = (Text("Stands out by"), Text("And by"))
MOST_ROWS, MOST_OUTPUTS = 20_000, 4
FARTHEST = 3  # deviations, or a few extreme rows would become a segment
TELLING = 0.4  # deviations from the average, for a trait to be named


class Segments(sdk.Analysis):
    id = "segments"
    suits_media = False
    title = Text("Segments")
    summary = Text("Groups of rows with similar inputs, and how the target differs between them.")
    order = 31
    in_report = False

    class Options(sdk.Options):
        count: int = option(4, Text("Segments"), Text("How many groups to find."), ge=2, le=12)
        method: Literal["som", "kmeans"] = option(
            "som",
            Text("Found by"),
            Text("A map smooths the rows first; k-means groups them directly."),
            labels={"som": Text("Self-organising map"), "kmeans": Text("k-means")},
        )
        mark: bool = option(False, Text("Add to predictions"), Text("Give every predicted row its segment's number."))

    def applies(self, study: Study) -> bool:
        known = study.result.held_out or self.id in study.concluded
        return super().applies(study) and study.setup.time is None and bool(known)

    def views(self, study: Study) -> list[View]:
        from nnstudio.sdk.profiles import cluster_profiles

        rows, found, rng = _sample(study), self._found(study), study.ctx.rng()
        inputs, X = rows[[seen.name for seen in study.inputs if seen.used]], _placed(study, rows, found)
        labels = predict_member(self, found["member"], X).argmax(axis=1)
        outcomes, traits = _outcomes(study, rows), _traits(inputs, labels)
        header = (SEGMENT, Text("Share"), *outcomes, *TRAITS)
        shown = percent if study.classes else float
        cells = tuple(
            (k + 1, percent(np.mean(labels == k)), *(shown(v[labels == k].mean()) for v in outcomes.values()), *own)
            for k, own in traits.items()
        )
        views: list[View] = [Grid(Text("Profiles"), header, cells, wide=True)]
        if silhouette(X, labels, rng) <= 0.25:
            views.append(Note(Text("The segments overlap a lot: they are a handy division, not natural kinds.")))
        return [*views, *cluster_profiles(inputs, X, labels, rng, SEGMENT)]

    def columns(self, study: Study, rows: DataFrame, outputs: Array) -> dict[str, Any]:
        if not (self.options.mark and len(rows)):
            return {}
        try:
            found = self._found(study)
        except UserError as error:
            study.notes.append(Text("The segments are left out. {reason}", reason=error.message))
            return {}
        return {"segment": predict_member(self, found["member"], _placed(study, rows, found)).argmax(axis=1) + 1}

    def conclusion(self, study: Study) -> State:
        """For a domain to keep with the run, so that a copy without data can still tell a row's segment."""
        found = self._found(study)
        return {} if member_model(self, found["member"]).keeps_rows(found["member"]["state"]) else {self.id: found}

    def _found(self, study: Study) -> State:
        key = f"{self.id} {self.options.method} {self.options.count}"

        def find() -> State:
            features = study.features(rows := _sample(study))
            found = {
                "key": key,
                "centre": features.mean().to_numpy(),
                "spread": features.std().replace(0, 1).to_numpy(),
            }
            data = Dataset(
                _placed(study, rows, found), np.empty((len(rows), 0)), "clustering", tuple(features.columns), ()
            )
            choice = ModelChoice(id=self.options.method, options={"clusters": self.options.count})
            return found | {"member": fit_member(choice, data, study.ctx.silent())}

        kept: State = study.concluded.get(self.id, {})
        return kept if kept.get("key") == key else study.remembered(key, find)


def _sample(study: Study) -> DataFrame:
    rows = study.table().dropna(subset=list(study.setup.targets), how="all")
    return rows.iloc[sample_rows(len(rows), MOST_ROWS, study.ctx.rng())]


def _placed(study: Study, rows: DataFrame, found: State) -> Array:
    return np.clip((study.features(rows).to_numpy(float) - found["centre"]) / found["spread"], -FARTHEST, FARTHEST)


def _outcomes(study: Study, rows: DataFrame) -> dict[str, Any]:
    """Each row's actual targets, or whether it is of each class, by heading."""
    result, held = study.result, study.result.held_out
    if not study.classes:
        return {Text("Average {name}", name=name): rows[name] for name in result.targets[:MOST_OUTPUTS]}
    target, shown = result.targets[0], judged_classes(held.actual)[:MOST_OUTPUTS] if held else []
    values = rows[target].astype(object)
    return {
        Text("{target} = {name}", target=target, name=result.outputs[k]): values.isin(
            [study.classes[k], result.outputs[k]]
        )
        for k in shown
    }


def _traits(inputs: DataFrame, labels: Array) -> dict[int, list[str]]:
    """In words, the few inputs in which each segment is farthest from the average."""
    found: dict[int, list[tuple[float, str]]] = {int(k): [] for k in np.unique(labels)}
    for name in sdk.names_of(inputs, "number"):
        column = inputs[name]
        for k, gap in ((column.groupby(labels).mean() - column.mean()) / (column.std() or 1)).items():
            trait = Text("{name} is high", name=name) if gap > 0 else Text("{name} is low", name=name)
            found[int(str(k))].append((abs(gap), trait))
    for name in sdk.names_of(inputs, "text"):
        for value in inputs[name].value_counts().index[:20]:
            member = inputs[name] == value
            for k, gap in ((member.groupby(labels).mean() - member.mean()) / (member.std() or 1)).items():
                found[int(str(k))].append((gap, Text("{name} is “{value}”", name=name, value=str(value))))
    telling = {k: [trait for gap, trait in sorted(own, reverse=True) if gap >= TELLING] for k, own in found.items()}
    return {k: [*(own or [Text("Nothing: near the average")]), ""][: len(TRAITS)] for k, own in telling.items()}


@sdk.hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Segments]
