"""The conformance suite that every plugin should pass, ours and anyone's."""

from collections.abc import Callable

from nnstudio.sdk import Forecaster, Plugin
from nnstudio.sdk.threads import own_threads
from nnstudio.testing import any_kind, forecasters, formats, models, others, runs

__all__ = ["check_plugin"]

CHECKS: dict[str, list[Callable[[type], None]]] = {
    "model": [models.learns, models.repeats, models.survives_saving, models.stops],
    "trainer": [models.trains],
    "preprocessor": [others.transforms],
    "search": [others.searches],
    "forecaster": [forecasters.forecasts, forecasters.sees_only_the_past, forecasters.repeats_and_stops],
    "analysis": [runs.shows],
    "exporter": [runs.exports],
    "domain": [runs.has_example],
    "importer": [formats.passes_over_noise],
    "writer": [formats.writes],
}


def check_plugin(plugin: type[Plugin]) -> None:
    """Raise AssertionError, saying what to change, if the class breaks its contract."""
    failures, kind = [], "forecaster" if issubclass(plugin, Forecaster) else plugin.kind
    for check in (any_kind.describes_itself, any_kind.imports_lightly, *CHECKS[kind]):
        try:
            with own_threads():  # as in a run
                check(plugin)
        except AssertionError as failure:
            failures.append(str(failure))
        except Exception as error:
            failures.append(f"It raised {error!r} in the check “{check.__name__}”.")
    if failures:
        raise AssertionError("\n".join([f"{plugin.__name__} breaks its contract:", *dict.fromkeys(failures)]))
