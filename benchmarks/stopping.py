"""How long each model takes to end after Stop and after Cancel, pressed at several moments on 20,000 rows."""

import time
from functools import partial

from measuring import simulated
from pandas import date_range

from nnstudio.core import engine
from nnstudio.core.jobs import Job
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import registry
from nnstudio.sdk import UserError

if __name__ == "__main__":
    import sklearn.ensemble  # noqa: F401  (a first import cannot be interrupted, and is not the model's doing)

    numbers = simulated(20_000, 12)
    tables = {"regression": numbers, "classification": numbers.assign(y=numbers.y > 0), "clustering": numbers}
    tables["forecasting"] = numbers.assign(day=date_range("1970-01-01", periods=len(numbers)))
    worst = {"stop": (0.0, ""), "cancel": (0.0, "")}
    for cls in registry().of_kind("model"):
        task = cls.tasks[0]
        recipe = Recipe(targets=() if task == "clustering" else ("y",), model=cls.id)
        recipe = recipe.changed(task=task, time="day", horizon=7) if task == "forecasting" else recipe
        delays = []
        for button, after in (("stop", 0.15), ("stop", 1.0), ("cancel", 0.5)):
            job = Job(partial(engine.train, from_frame(tables[task]), recipe))
            job.wait(after)
            began = time.perf_counter()
            setattr(job.control, button, True)
            job.wait()
            delays.append(time.perf_counter() - began)
            worst[button] = max(worst[button], (delays[-1], cls.id))
        refused = f"  refused: {job.error}" if isinstance(job.error, UserError) else ""
        print(f"{cls.id:18}", *(f"{delay:6.2f}" for delay in delays), refused, flush=True)
    print(*(f"slowest {button}: {delay:.2f} s ({id})" for button, (delay, id) in worst.items()), sep="\n")
