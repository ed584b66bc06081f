"""A network that fuses four forecasts: from recent values, from like days, and from each of two neighbours."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Grid, ModelChoice, Panel, State, Text, UserError, View, hookimpl, option
from nnstudio.sdk.forms import mean_of
from nnstudio.sdk.standardised import any_keeps_rows, fit_standardised, predict_standardised
from nnstudio.sdk.stretches import MOST_LISTED
from nnstudio_plugins.models.kalman import WaveletKalman
from nnstudio_plugins.models.kalman.filter import loadings, run_filter

NEIGHBOURS, DEGREE = 2, 2
DRIFTS = np.array([0.003, 0.02, 0.1, 0.3, 0.7, 0.95])  # the shares of the variance that the like-day filter may try
MOST_SERIES, MOST_ROWS, MOST_ORIGINS = 1000, 6000, 1500


class KalmanFusion(WaveletKalman):
    id = "kalman-fusion"
    title = Text("Kalman and neighbour fusion")
    summary = Text("A network fuses filters of recent values and of like days with fits from two neighbouring series.")
    order = 75
    uses_inputs = True

    class Options(WaveletKalman.Options):
        network: ModelChoice = option(
            {"id": "bp", "options": {"hidden": [8], "epochs": 100}},
            Text("Fusing model"),
            Text("It learns the value from the four forecasts."),
        )

    def fit(self, panel: Panel, ctx: Context) -> State:
        values, names, own = _flat(panel)
        if len(values) > MOST_SERIES:
            raise UserError(
                Text("Neighbours are sought among at most {most} series. Leave some out.", most=MOST_SERIES)
            )
        like_days = [season for season in panel.seasons if season != round(panel.clock.per_year)] or panel.seasons
        cycle = max([1, *(season for season in like_days if season <= panel.periods / 3)])
        misses = np.abs(_like(values, cycle, DRIFTS)[..., : panel.periods] - values) / _sizes(values)
        drift = float(DRIFTS[np.nansum(misses, axis=(1, 2)).argmin()])
        departures = values - _like(values, cycle, np.array([drift]))[0, :, : panel.periods]
        links = [_links(departures, names, row, panel.horizon) for row in own]
        state = {
            "recent": super().fit(panel, ctx.between(0, 0.6)), "cycle": cycle, "drift": drift,
            "names": [names[row] for row in own], "sizes": _sizes(values)[own, 0], "links": links,
        }  # fmt: skip
        count = min(max(MOST_ROWS // (len(own) * panel.horizon), 20), MOST_ORIGINS)
        origins = panel.origins(max(min(2 * cycle, panel.periods // 2), panel.periods - 4 * MOST_ORIGINS), count)
        ctx.check()
        rows, sizes = self._rows(state, panel, origins)
        outcomes = np.moveaxis(panel.outcomes(origins), 3, 1).reshape(rows.shape[:3]) / sizes
        X, y = rows.swapaxes(0, 1).reshape(-1, rows.shape[3]), outcomes.swapaxes(0, 1).ravel()
        usable = np.flatnonzero(np.isfinite(X).all(axis=1) & ~np.isnan(y))
        usable = usable[:: len(usable) // (2 * MOST_ROWS) + 1]
        return state | {"fused": fit_standardised(self.options.network, X[usable], y[usable], ctx.between(0.6, 1))}

    def forecasts(self, state: State, panel: Panel, origins: Array) -> Array:
        rows, sizes = self._rows(state, panel, origins)
        fused = np.where(np.isnan(rows[..., 0]), np.nan, predict_standardised(self, state["fused"], rows) * sizes)
        return np.moveaxis(fused.reshape(len(panel.Y), -1, *fused.shape[1:]), 1, 3)

    def _rows(self, state: State, panel: Panel, origins: Array) -> tuple[Array, Array]:
        """(series * targets, origins, horizon, 5): the four forecasts over each series' size, and how far ahead."""
        (values, names, own), cycle, steps = _flat(panel), state["cycle"], np.arange(panel.horizon)
        recent = WaveletKalman.forecasts(self, state["recent"], panel, origins)
        recent = np.moveaxis(recent, 3, 1).reshape(len(own), len(origins), -1)
        usual = _like(values, cycle, np.array([state["drift"]]))[0]
        like = usual[own][:, origins[:, None] + steps % cycle]
        like = np.where(np.isnan(like), recent, like)
        departures = dict(zip(map(tuple, names), values[:, origins - 1] - usual[:, origins - 1], strict=True))
        learned = {tuple(name): place for place, name in enumerate(state["names"])}
        beside, sizes = np.repeat(like[None], NEIGHBOURS, axis=0), np.empty((len(own), len(origins), 1))
        for index, row in enumerate(own):
            if (place := learned.get(tuple(names[row]))) is None:
                sizes[index] = np.abs(recent[index]).max(axis=1, keepdims=True) + 1e-100
                continue
            sizes[index] = state["sizes"][place]
            for k, link in enumerate(state["links"][place]):
                seen = departures.get(tuple(link["name"]), np.zeros(len(origins)))
                powers = np.vander(np.clip(np.nan_to_num(seen) / link["largest"], -1, 1), DEGREE + 1)
                beside[k, index] += powers @ link["polynomials"].take(steps, axis=1, mode="clip")
        ahead = np.broadcast_to(1 / (steps + 1), like.shape)
        return np.stack([recent / sizes, like / sizes, *(beside / sizes), ahead], axis=3), sizes

    def memory(self, state: State) -> None:  # type: ignore[override]
        return None

    def keeps_rows(self, state: State) -> bool:
        return any_keeps_rows(self, [state["fused"]])

    def views(self, state: State, panel: Panel) -> list[View]:
        rows = [
            (" / ".join(name), *[*(" / ".join(link["name"]) for link in links), "–", "–"][:NEIGHBOURS])
            for name, links in zip(state["names"], state["links"], strict=True)
        ]
        header = (Text("Series"), Text("First neighbour"), Text("Second neighbour"))
        return [Grid(Text("The series whose surprises best foretell each one's"), header, tuple(rows[:MOST_LISTED]))]


def _flat(panel: Panel) -> tuple[Array, list[list[str]], Array]:
    """(series * columns, periods), the name of each, and which are targets."""
    names = [[*key, column] for key in panel.keys for column in (*panel.targets, *panel.companions)]
    own = np.flatnonzero(np.arange(len(names)) % panel.Y.shape[2] < len(panel.targets))
    return panel.Y.swapaxes(1, 2).reshape(len(names), -1), names, own


def _sizes(values: Array) -> Array:
    sizes = mean_of(np.abs(values))[:, None]
    return np.where(sizes > 0, sizes, 1)


def _like(values: Array, cycle: int, drifts: Array) -> Array:
    """(drifts, series, periods + a cycle or more): a local level for each phase, from the rounds before."""
    rounds = -(-values.shape[1] // cycle)
    padded = np.pad(values, [(0, 0), (0, rounds * cycle - values.shape[1])], constant_values=np.nan)
    phases = padded.reshape(len(values), rounds, cycle).swapaxes(1, 2).reshape(-1, rounds)
    laws = np.array([[1 - drift, drift, 0, 0, 1] for drift in drifts])
    levels = run_filter(phases, loadings(np.arange(rounds), []), laws, np.arange(1, rounds + 1)).states[..., 0]
    levels = (
        levels.reshape(len(drifts), len(values), cycle, rounds).swapaxes(2, 3).reshape(len(drifts), len(values), -1)
    )
    return np.pad(levels, [(0, 0), (0, 0), (cycle, 0)], constant_values=np.nan)


def _links(departures: Array, names: list[list[str]], row: int, horizon: int) -> list[State]:
    """The neighbours whose departures from their like days best foretell this series', with a polynomial a step."""
    known = np.nan_to_num(departures)
    lengths = np.linalg.norm(known, axis=1)
    closeness = np.abs(known[:, :-1] @ known[row, 1:]) / np.where(lengths > 0, lengths, np.inf)
    closeness[row], links = 0, []
    for other in np.argsort(-closeness, kind="stable")[: min(NEIGHBOURS, np.count_nonzero(closeness))]:
        largest = float(np.abs(known[other]).max())
        powers = np.vander(known[other] / largest, DEGREE + 1)
        fits = [np.linalg.lstsq(powers[:-step], known[row, step:])[0] for step in range(1, horizon + 1)]
        links.append({"name": names[other], "largest": largest, "polynomials": np.transpose(fits)})
    return links


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [KalmanFusion]
