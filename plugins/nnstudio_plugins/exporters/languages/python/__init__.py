"""One Python file: the code of the run's own parts, copied, and its formulas and weights written out."""

from nnstudio.sdk import Study
from nnstudio_plugins.exporters.languages.python.module import Module
from nnstudio_plugins.exporters.languages.wording import described, heading

PREDICT = '''
def predict(columns, bands=False):
    """From a mapping of input names to sequences, such as a dict or a DataFrame, to a dict of arrays.

    It holds each target and, for classes, `probability_<class>`. With `bands`, it also holds `<target>_lower` and
    `<target>_upper`, the ends of the 95% band. A blank is None or NaN. Dates may be text such as "2024-12-31".
    """
    return MODEL.predict(columns, bands)
'''
FORECAST = '''
def forecast(horizon=None, history=None, future=None, as_is=False):
    """The periods after the last actual value: their times and series, and each target with its 95% band.

    `history` holds later actuals, and `future` the drivers; both are mappings like those of `predict`.
    For a kind of job in which NN Studio mends the history first, `as_is=True` says that yours needs no mending.
    """
    return MODEL.forecast(horizon, history, future, as_is)
'''


def check_source(study: Study) -> Module:
    """NoFormula if some part needs more than NumPy."""
    module = Module(brief=True)
    module.literal(study.portable())
    module.definitions()
    return module


def python_file(study: Study) -> str:
    model, module = study.portable(), Module()
    literal, code = module.literal(model), module.definitions()
    notes = [heading(study), "", "Inputs, with what training saw:"]
    notes += [f"  {described(seen)}" for seen in study.inputs if not seen.formula]
    domain = getattr(model, "domain", None)
    if getattr(model, "past", None) or (domain and domain.arguments.get("past")):
        notes += ["", "This file holds the latest rows of the training table, so that new rows can go on from them."]
    parts = [
        '"""A trained model that needs only NumPy. Import this file and call `predict`."""',
        "\n".join(f"# {note}".rstrip() for note in notes),
        "\n".join(sorted(module.imports, key=lambda line: (line.startswith("from"), line))),
        PREDICT.strip(),
        *[FORECAST.strip()] * hasattr(model, "forecast"),
        *code,
        *module.tables,
        f"MODEL = {literal}",
    ]
    return "\n\n\n".join(parts) + "\n"
