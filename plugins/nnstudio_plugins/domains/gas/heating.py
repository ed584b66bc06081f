"""The step that turns the weather into what drives heating."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Figure, Figures, Preprocessor, State, Text, UserError, View, kind_of, option
from nnstudio.sdk.formula import Columns, computed, is_text
from nnstudio.sdk.portable import Portable
from nnstudio_plugins.domains.gas.curve import Curve, day_numbers, day_of_year, heating_season
from nnstudio_plugins.domains.gas.weather import DOMAIN, effective_name

if TYPE_CHECKING:
    from pandas import DataFrame, Series

# From a clear sky to snow. Words that are part of others come after them.
GLOOM = {
    "snow|sleet|blizzard|flurr|雪": 1.0,
    "rain|shower|drizzle|storm|thunder|hail|雨|雹": 0.8,
    "(?:partly|mostly|mainly) (?:cloudy|sunny|clear)|少云": 0.2,
    "overcast|fog|mist|haze|dust|阴|雾|霾|沙|尘": 0.6,
    "cloud|多云": 0.4,
    "clear|sun|fair|fine|晴": 0.0,
}
_SKIES = re.compile("|".join(f"({words})" for words in GLOOM), re.IGNORECASE)
MOST_ROWS = 20_000
LEAP_YEAR = date(2000, 1, 1)


class DegreeDays(Preprocessor):
    id = "degree-days"
    title = Text("Degree days, wind and heating season")
    summary = Text("Finds the temperature below which heating starts, and weighs wind, sky and season by the cold.")
    order = 8
    phrases = (
        Text("degree days"), Text("effective degree days"), Text("degree days at weekends"), Text("heating season"),
        Text("degree days in season"), Text("degree days × {wave}"), Text("chill"), Text("in the cold"),
    )  # fmt: skip
    domains = (DOMAIN,)

    class Options(sdk.Options):
        base: float | None = option(
            None, Text("Base temperature"), Text("Heating starts below it. Empty: fitted to the load.")
        )
        season: str = option(
            "",
            Text("Heating season"),
            Text("Its first and last day, such as “11-15 to 03-15”. Empty: found from the load and the weather."),
            max_length=40,
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        roles = {role: ctx.setup.column(role) for role in ("temperature", "wind", "weather")}
        state: State = {role: name if name in columns else None for role, name in roles.items()}
        if state["temperature"] is None or ctx.setup.time not in columns:
            message = Text("The degree-day step needs the temperature and the dates. Put it before the calendar step.")
            raise UserError(message)
        felt = effective_name(state["temperature"])
        state |= {"time": ctx.setup.time, "felt": felt if felt in columns else state["temperature"]}
        temperature, load = columns[state["felt"]].to_numpy(), targets.sum(axis=1, min_count=1).to_numpy(float)
        rows = np.flatnonzero(~np.isnan(temperature + load))
        if len(rows) < 2:
            raise UserError(Text("“{name}” has too few values beside a load to learn from.", name=state["temperature"]))
        rows = rows[:: len(rows) // MOST_ROWS + 1]
        temperature, load, times = temperature[rows], load[rows], columns[state["time"]].to_numpy()[rows]
        curve = Curve.of(temperature, load, day_numbers(times), self.options.base)
        season = _typed_season(self.options.season) or heating_season(curve, temperature, load, times)
        for role, read in (("wind", _force), ("weather", _gloom)):
            # Words that it cannot read are left for the one-hot step.
            if (name := str(state[role] or "")) and (role == "weather" or kind_of(columns[name]) == "text"):
                understood = kind_of(columns[name]) == "text" and _read(columns[name], read).count()
                state[role] = name if understood > 0.8 * columns[name].count() else None
        return state | {"base": curve.base, "season": season and list(season)}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        import pandas as pd

        numbers: Columns = {name: columns[name].to_numpy() for name in (state["temperature"], state["felt"])}
        for name, read in _readers(state):
            numbers[name] = (
                _read(columns[name], read) if kind_of(columns[name]) == "text" else columns[name]
            ).to_numpy()
        times = columns[state["time"]].to_numpy()
        made = _made(state, numbers, day_numbers(times), day_of_year(times))
        return pd.concat([columns.drop(columns=list(made), errors="ignore"), pd.DataFrame(made, columns.index)], axis=1)

    def formula(self, state: State, columns: Columns) -> Columns:
        days, words = columns[state["time"]], [(name, read) for name, read in _readers(state) if is_text(columns[name])]
        numbers = columns | {name: computed(Portable(_read_each, read=read), columns[name]) for name, read in words}
        made = _made(state, numbers, days, computed(_days_of_year, days))
        return {name: column for name, column in columns.items() if name not in made} | made

    def views(self, state: State) -> list[View]:
        base = Figure(Text("Base temperature"), f"{state['base']:z.1f}", Text("Heating starts below it."))
        return [Figures((base, season_figure(state)))]


def _made(state: State, numbers: Columns, days: Array, of_year: Array) -> Columns:
    """From arrays, or from an exporter's stand-ins for them. `days` are since 1970, which began on a Thursday."""
    name = state["temperature"]
    cold, felt = (np.maximum(state["base"] - numbers[each], 0) for each in (name, state["felt"]))
    made = {f"{name} (degree days)": cold, f"{name} (effective degree days)": felt}
    made[f"{name} (degree days at weekends)"] = felt * ((days + 3) % 7 >= 5)
    if state["season"]:
        first, last = state["season"]
        inside, angle = (of_year - first) % 366 <= (last - first) % 366, 2 * np.pi * of_year / 366
        made |= {f"{state['time']} (heating season)": inside * 1.0, f"{name} (degree days in season)": cold * inside}
        # The same cold burns less under a high sun, and in autumn while the ground is warm.
        made |= {f"{name} (degree days × {wave.__name__})": cold * wave(angle) for wave in (np.sin, np.cos)}
    for role, part in (("wind", "chill"), ("weather", "in the cold")):
        if own := state[role]:
            made |= {own: numbers[own], f"{own} ({part})": numbers[own] * cold}
    return made


def _readers(state: State) -> list[tuple[str, Any]]:
    return [(state[role], read) for role, read in (("wind", _force), ("weather", _gloom)) if state[role]]


def _read_each(texts: Array, read: Any) -> Array:
    return np.array([np.nan if words is None else read(words) for words in texts], float)


def _days_of_year(days: Array) -> Array:
    return day_of_year(np.floor(days).astype("timedelta64[D]") + np.datetime64(0, "D")) * 1.0


def season_figure(state: State) -> Figure:
    days = [f"{LEAP_YEAR + timedelta(day):%m-%d}" for day in state["season"] or ()]
    value = Text("{first} to {last}", first=days[0], last=days[1]) if days else "–"
    return Figure(Text("Heating season"), value, Text("As month-day. Finding it takes a whole year of history."))


def _typed_season(text: str) -> tuple[int, int] | None:
    if not text.strip():
        return None
    try:
        first_month, first_day, last_month, last_day = map(int, re.findall(r"\d+", text))
        first, last = date(2000, first_month, first_day), date(2000, last_month, last_day)
    except (ValueError, OverflowError):
        raise UserError(Text("Write the heating season as “11-15 to 03-15”, not as “{text}”.", text=text)) from None
    return (first - LEAP_YEAR).days, (last - LEAP_YEAR).days


def _read(column: Series[Any], read: Any) -> Series[float]:
    return column.map({words: read(str(words)) for words in column.cat.categories}).astype(float)


def _gloom(words: str) -> float:
    """“晴转多云” or “Sun, then showers” counts as the mean of its parts."""
    found = [list(GLOOM.values())[(match.lastindex or 1) - 1] for match in _SKIES.finditer(words)]
    return float(np.mean(found)) if found else np.nan


def _force(words: str) -> float:
    """From “东北风3-4级” or “NW 15”."""
    found = [float(number) for number in re.findall(r"\d+(?:\.\d+)?", words)]
    return float(np.mean(found)) if found else 1.0 if re.search("微风|无风|calm", words, re.IGNORECASE) else np.nan
