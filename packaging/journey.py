"""What an installed NN Studio must be able to do, on either system."""

import csv
import json
import math
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from freezing import plugin_differences, reference_folder
from host import HERE, VERSION, say

DOMAINS = ("dam-deformation", "credit-default", "gas-load", "hospital-budget")
EXPORTS = {"excel": "xlsx", "python": "py", "matlab": "m", "c": "c", "onnx": "onnx"}


@dataclass(frozen=True)
class Installed:
    system: str
    nnstudio: Callable[..., str]  # runs the command line as the user
    folder: Path  # the program's
    documents: Path  # the user's
    home: Path  # where it keeps settings and added plugins


@dataclass
class Proof:
    """Steps that each pass or fail. One failure does not hide the next."""

    pictures: Path
    failed: list[bool] = field(default_factory=list)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        began, failure = time.monotonic(), None
        try:
            yield
        except Exception as error:
            failure = error
        self.failed.append(failure is not None)
        say(f"FAILED  {name}: {failure}" if failure else f"ok      {name} ({time.monotonic() - began:.0f} s)")

    def finish(self) -> None:
        say(f"The screenshots are in {self.pictures}")
        say(f"{self.failed.count(False)} passed, {self.failed.count(True)} failed")
        sys.exit(any(self.failed))


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise RuntimeError(otherwise)


def use(program: Installed, proof: Proof) -> None:
    with proof.step("the plugin list equals the source install's"):
        same_plugins(program)
    with proof.step("the licence notices are there, and Qt is in files of its own"):
        notices = (program.folder / "THIRD-PARTY-NOTICES.txt").read_text("utf-8")
        require("GNU LESSER GENERAL PUBLIC LICENSE" in notices, "the LGPL is missing")
        require(any(program.folder.glob("_internal/PySide6/**/*Qt6Core*")), "Qt6Core is not where the notices say")
    for language in ("en", "zh_CN"):
        with proof.step(f"selftest in {language}"):
            pictures = program.documents / f"selftest-{language}"
            try:
                program.nnstudio("selftest", "--language", language, "--screenshots", pictures)
            finally:
                if pictures.exists():
                    shutil.copytree(pictures, proof.pictures / pictures.name)
    for domain in ("general", *DOMAINS):
        with proof.step(f"the {domain} example trains"):
            summary = program.nnstudio("example", domain, "-o", program.documents / "examples", "--json")
            (program.documents / "examples" / f"{domain}.json").write_text(summary, "utf-8")
            for file in program.documents.glob(f"examples/{domain}*"):
                shutil.copy(file, reference_folder(program.system))
    for domain, data in (("image-classes", "data.zip"), ("gas-regulator-fault", "data.csv")):
        with proof.step(f"the {domain} example trains, and predicts from its files"):
            folder = program.documents / "media"
            program.nnstudio("example", domain, "-o", folder)
            program.nnstudio(
                "predict", folder / f"{domain}.nnstudio", folder / f"{domain}-{data}", "-o", folder / "p.csv"
            )
            require("probability_" in (folder / "p.csv").read_text("utf-8"), "it wrote no probabilities")
    with proof.step("it exports models and writes reports"):
        _export(program, proof)
    other = "linux" if program.system == "windows" else "windows"
    with proof.step(f"projects saved on {other} predict the same numbers"):
        _open_projects(program, reference_folder(other))
    with proof.step("a third-party plugin installs, imports every published library, trains and is removed"):
        _third_party(program)
    with proof.step("a new plugin package passes its checks and installs"):
        package = program.documents / "demo"
        for command in (["new"], ["check"], ["install", "--yes"]):
            program.nnstudio("plugins", *command, package)
        _loads(program, "demo")
        program.nnstudio("plugins", "remove", "demo")
    with proof.step("safe mode follows a plugin's crash"):
        (program.home / "plugins" / "crash.py").write_text("import os; os._exit(9)  # nnstudio_plugins", "utf-8")
        _fails(program, "ended with 9")
        require("Safe mode" in program.nnstudio("plugins", "list"), "the list does not speak of safe mode")
        program.nnstudio("plugins", "remove", "crash")
    with proof.step("without its plugins, the program fails and says why"), plugins_lost(program):
        _fails(program, "plugins are missing")


def same_plugins(program: Installed) -> None:
    require(program.nnstudio("--version").strip() == f"NN Studio {VERSION}", "the version is another")
    expected = (reference_folder(program.system) / "plugins.json").read_text("utf-8")
    differences = plugin_differences(expected, program.nnstudio("plugins", "list", "--json"))
    require(not differences, "; ".join(differences))


@contextmanager
def plugins_lost(program: Installed) -> Iterator[None]:
    (listing,) = program.folder.glob("_internal/nnstudio-*.dist-info/entry_points.txt")
    aside = listing.rename(listing.with_suffix(".aside"))
    try:
        yield
    finally:
        aside.rename(listing)


def differing_cells(expected: Path, found: Path) -> list[tuple[str, str]]:
    """Numbers may differ by rounding; all else must be the same."""
    tables = [list(csv.reader(file.read_text("utf-8-sig").splitlines())) for file in (expected, found)]
    require(len(tables[0]) > 1, f"{expected} has no rows")
    pairs = [pair for rows in zip(*tables, strict=True) for pair in zip(*rows, strict=True)]
    return [(one, other) for one, other in pairs if one != other and not _close(one, other)]


def _close(one: str, other: str) -> bool:
    try:
        return math.isclose(float(one), float(other), rel_tol=1e-6, abs_tol=1e-9)
    except ValueError:
        return False


def _export(program: Installed, proof: Proof) -> None:
    project = program.documents / "examples" / "general.nnstudio"
    commands = {f"model.{suffix}": ["export", "--format", id] for id, suffix in EXPORTS.items()}
    commands |= {f"report.{suffix}": ["report"] for suffix in ("html", "pdf", "docx")}
    for name, command in commands.items():
        program.nnstudio(*command, project, "-o", program.documents / name)
        require((program.documents / name).stat().st_size, f"{name} is empty")
        shutil.copy(program.documents / name, proof.pictures)


def _open_projects(program: Installed, saved: Path) -> None:
    require(any(saved.glob("*.nnstudio")), f"there is no project in {saved}: build for that system first")
    folder = Path(shutil.copytree(saved, program.documents / saved.name))
    for project in sorted(folder.glob("*.nnstudio")):
        again = program.documents / f"{project.stem}-again.csv"
        forecasts = json.loads(project.with_suffix(".json").read_text("utf-8"))["task"] == "forecasting"
        command = ("forecast", project, "--future") if forecasts else ("predict", project)
        program.nnstudio(*command, folder / f"{project.stem}-new-rows.csv", "-o", again)
        differences = differing_cells(folder / f"{project.stem}-predictions.csv", again)
        require(not differences, f"{project.name} gave other values, such as {differences[:3]}")
        say(f"        {project.name}")


def _third_party(program: Installed) -> None:
    libraries = (reference_folder(program.system) / "libraries.txt").read_text("utf-8").split()
    plugin = program.documents / "huber.py"
    plugin.write_text((HERE / "sample_plugin.py").read_text("utf-8") + f"LIBRARIES += {libraries}\n", "utf-8")
    program.nnstudio("plugins", "install", plugin, "--yes")
    _loads(program, "huber")
    data, project = program.documents / "examples" / "general-data.csv", program.documents / "huber.nnstudio"
    trained = program.nnstudio("train", data, "--target", "Strength (MPa)", "--model", "huber", "-o", project, "--json")
    require(json.loads(trained)["recipe"]["model"]["id"] == "huber", "another model was trained")
    program.nnstudio("plugins", "remove", "huber")
    same_plugins(program)
    say(f"        {len(libraries)} modules")


def _fails(program: Installed, saying: str) -> None:
    try:
        program.nnstudio("plugins", "list")
    except RuntimeError as error:
        require(saying in str(error), str(error))
    else:
        raise RuntimeError("it carried on")


def _loads(program: Installed, name: str) -> None:
    errors = {entry["name"]: entry["error"] for entry in json.loads(program.nnstudio("plugins", "list", "--json"))}
    error = errors.get(name, f"{name} is not listed")
    require(error is None, error)
