"""Every score, beside the baselines'."""

from nnstudio import sdk
from nnstudio.sdk import Analysis, Grid, Result, Study, Text, View, hookimpl
from nnstudio.sdk.scores import SCORES

MOST_GRIDS = 4


class ScoreTable(Analysis):
    id = "scores"
    title = Text("All scores")
    summary = Text("All on the same unseen rows. Point at a score to see what it means.")
    order = 30
    tasks = ("regression", "classification", "forecasting")

    def views(self, study: Study) -> list[View]:
        result = study.result
        header = (Text("Criterion"), Text("This model"), *(baseline.title for baseline in result.baselines))
        if len(result.scores) > MOST_GRIDS:
            return [_by_target(result)]
        grids: list[View] = []
        for target in result.scores:
            columns = [result.scores[target], *(baseline.scores[target] for baseline in result.baselines)]
            shown = {
                name: score for name, score in {result.score: None, **SCORES}.items() if score and name in columns[0]
            }
            rows = tuple(
                (score.title, *(score.show(column[name]) if name in column else "–" for column in columns))
                for name, score in shown.items()
            )
            grids.append(Grid(target, header, rows, tuple(score.help for score in shown.values())))
        return grids


def _by_target(result: Result) -> Grid:
    ids = [id for id in ("mae", "rmse", "wape", "r2", "coverage") if any(id in each for each in result.scores.values())]
    theirs = [Text("Average error of “{baseline}”", baseline=baseline.title) for baseline in result.baselines]
    rows = tuple(
        (
            target,
            *(SCORES[id].show(scores[id]) if id in scores else "–" for id in ids),
            *(SCORES["mae"].show(baseline.scores[target]["mae"]) for baseline in result.baselines),
        )
        for target, scores in result.scores.items()
    )
    return Grid(Text("Scores by target"), (Text("Target"), *(SCORES[id].title for id in ids), *theirs), rows)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [ScoreTable]
