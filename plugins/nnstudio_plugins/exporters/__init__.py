"""Taking a model away: as a workbook, as code, as ONNX or as an equation. See docs/exports.md."""

from pathlib import Path

from nnstudio import sdk
from nnstudio.sdk import Exporter, Label, Study, Text, hookimpl, option
from nnstudio.sdk.formula import NoFormula


class FormulaExporter(Exporter):
    """The back ends are imported when they are used, to keep start-up quick."""

    def prepare(self, study: Study) -> object:
        return study.formula()

    def refusal(self, study: Study) -> Label | None:
        try:
            self.prepare(study)
        except NoFormula as error:
            return error.message
        return None


class Excel(FormulaExporter):
    id = "excel"
    title = Text("Excel workbook")
    summary = Text("Live formulas and no macros: type the inputs, and see the prediction with its band.")
    suffix = ".xlsx"
    order = 10

    class Options(sdk.Options):
        rows: int | None = option(
            None,
            Text("Rows at once"),
            Text("How many rows the second sheet can predict. Left empty, as many as keep the workbook quick."),
            ge=0,
            le=100_000,
        )

    def prepare(self, study: Study) -> object:
        from nnstudio_plugins.exporters.languages.excel import rows_at_once

        return rows_at_once(study.formula(), self.options.rows)

    def export(self, study: Study, path: Path) -> None:
        from nnstudio_plugins.exporters.languages.excel import write_workbook

        write_workbook(study, self.options.rows, path)


class Python(FormulaExporter):
    id = "python"
    title = Text("Python file")
    summary = Text("One file that needs only NumPy. A model that looks back in time takes its history with it.")
    suffix = ".py"
    order = 20

    def prepare(self, study: Study) -> object:
        from nnstudio_plugins.exporters.languages.python import check_source

        return check_source(study)

    def export(self, study: Study, path: Path) -> None:
        from nnstudio_plugins.exporters.languages.python import python_file

        path.write_text(python_file(study), encoding="utf-8")


class Matlab(FormulaExporter):
    id = "matlab"
    title = Text("MATLAB function")
    summary = Text("One .m file that needs no toolbox, and also runs in Octave.")
    suffix = ".m"
    order = 30

    def export(self, study: Study, path: Path) -> None:
        from nnstudio_plugins.exporters.languages.matlab import matlab_file

        path.write_text(matlab_file(study), encoding="utf-8")


class C(FormulaExporter):
    id = "c"
    title = Text("C source")
    summary = Text("One C99 file for a controller or an instrument. It allocates no memory.")
    suffix = ".c"
    order = 40

    def export(self, study: Study, path: Path) -> None:
        from nnstudio_plugins.exporters.languages.c import c_file

        path.write_text(c_file(study), encoding="utf-8")


class Onnx(FormulaExporter):
    id = "onnx"
    title = Text("ONNX model")
    summary = Text("For ONNX Runtime in C#, Java, C++ and other languages, with an input for each column.")
    suffix = ".onnx"
    order = 50

    def export(self, study: Study, path: Path) -> None:
        from nnstudio_plugins.exporters.languages.onnx_graph import onnx_model

        path.write_bytes(onnx_model(study).SerializeToString())


class Equation(FormulaExporter):
    id = "equation"
    title = Text("Equation as text")
    summary = Text("The model written out in your own units. Easiest to read for a line or a small network.")
    suffix = ".txt"
    order = 60

    def export(self, study: Study, path: Path) -> None:
        from nnstudio_plugins.exporters.languages.equation import text_file

        path.write_text(text_file(study), encoding="utf-8")


class Latex(FormulaExporter):
    id = "latex"
    title = Text("Equation in LaTeX")
    summary = Text("The same equation, typeset for a paper or a thesis.")
    suffix = ".tex"
    order = 70

    def export(self, study: Study, path: Path) -> None:
        from nnstudio_plugins.exporters.languages.equation import latex_file

        path.write_text(latex_file(study), encoding="utf-8")


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Excel, Python, Matlab, C, Onnx, Equation, Latex]
