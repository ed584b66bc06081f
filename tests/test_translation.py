import ast
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtGui import QRawFont

from nnstudio.core import language
from nnstudio.core.domain_roles import columns_in_role, with_found_roles
from nnstudio.core.examples import example_project
from nnstudio.core.option_checks import BadOption, validated
from nnstudio.core.registry import registry
from nnstudio.core.settings import start_recipe
from nnstudio.sdk import Text
from nnstudio.sdk.phrases import made_name
from nnstudio.sdk.text import joined, set_language, translate
from nnstudio_resources import FOLDER

tool = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "tools" / "translate.py")))
HAN = re.compile("[一-鿿]")


@pytest.mark.parametrize("name", tool.TRANSLATED)
def test_catalogue_has_exactly_the_sentences_of_the_sources(name):
    """If it fails, run tools/translate.py."""
    translated = tool.translations(name)
    assert set(translated) ^ set(tool.sentences()) == set()
    assert tool.faults(translated) == {}
    assert [path.name for path, content in tool.files(name, translated).items() if path.read_bytes() != content] == []


def test_missing_translation_and_changed_placeholder_are_faults():
    assert set(tool.faults({"Row {row}": "第 {line} 行", "Open": "", "{a} of {b}": "{b}的{a}"})) == {
        "Row {row}",
        "Open",
    }


def test_only_literals_are_marked():
    built = [(file, mark.lineno) for file, mark in tool.marks() if not isinstance(mark, ast.Constant)]
    assert [place for place in built if place[0] != "nnstudio/sdk/text.py"] == []


def test_our_font_has_every_character_of_the_catalogue(qapp):
    font = QRawFont(str(FOLDER / "fonts" / "NNStudioHan.otf"), 12)
    wide = set(re.findall("[\u3000-\uffff]", "".join(tool.translations("zh_CN").values())))
    assert len(wide) > 500
    assert [letter for letter in wide if not font.supportsCharacter(ord(letter))] == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not go by these variables")
@pytest.mark.parametrize(
    ("variables", "saved", "spoken"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "system", "zh_CN"),
        ({"LANG": "zh_TW.UTF-8"}, "system", "zh_CN"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "de_DE"}, "system", "en"),
        ({"LANG": "en_US", "LANGUAGE": "ja:zh_HK:en"}, "nonsense", "zh_CN"),
        ({"LANG": "zh_CN.UTF-8"}, "en", "en"),
        ({"NNSTUDIO_LANGUAGE": "zh"}, "en", "zh_CN"),
        ({}, "system", "en"),
    ],
)
def test_language_is_the_override_or_the_users_choice_or_the_systems(monkeypatch, variables, saved, spoken):
    for name in ("NNSTUDIO_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    language.remember(saved)
    assert language.starting_language() == spoken


def test_commands_speak_chinese_but_json_does_not(tmp_path):
    def said(*arguments):
        variables = os.environ | {"NNSTUDIO_LANGUAGE": "zh_CN", "PYTHONUTF8": "1"}
        done = subprocess.run([sys.executable, "-m", "nnstudio", *arguments], env=variables, capture_output=True)
        return (done.stdout + done.stderr).decode()

    for text in (said("predict", "--help"), said("train")):
        assert text.startswith("用法")
        assert not re.search(r"Options|Error|required|Show this|Try ", text)
    assert '"title": "BP network"' in said("plugins", "list", "--json")


def test_joined_texts_and_a_validators_message_are_translated():
    with pytest.raises(BadOption) as caught:
        validated(registry().find("model", "stepwise").Options, {"enter": 0.2, "remove": 0.1})
    assert "must" not in translate(caught.value.message, "zh_CN")
    assert translate(joined([Text("Data"), "Data", Text("Model")]), "zh_CN") == "数据、Data、模型"


def test_name_that_steps_made_is_translated_but_still_finds_its_column():
    phrases = [phrase for id in ("lags", "fill") for phrase in registry().find("preprocessor", id).phrases]
    name = made_name("Load (MW) (lag 3) (blank)", phrases)
    assert name == "Load (MW) (lag 3) (blank)"
    assert translate(name, "zh_CN") == "Load (MW)（滞后 3）（是否为空）"


def _roles_by_position(recipe, domain, names):
    return {role.id: [names.index(name) for name in columns_in_role(recipe, role.id)] for role in domain.roles}


@pytest.mark.parametrize("domain", registry().of_kind("domain"), ids=lambda domain: domain.id)
def test_chinese_example_and_blank_sheet_mean_what_the_english_ones_do(domain):
    """The sheet is read back in English, as by a colleague."""
    found = {}
    for name in ("en", "zh_CN"):
        set_language(name)
        (project, _), sheet = example_project(domain.id), domain().blank_sheet().rename(columns=translate)
        table = project.table.frame
        filled = sheet.assign(**{heading: table.get(heading, 1.0) for heading in sheet})
        set_language("en")
        found[name] = (
            _roles_by_position(project.recipe, domain, list(table)),
            _roles_by_position(with_found_roles(start_recipe(domain.id), filled), domain, list(filled)),
            [table[heading].nunique() for heading in table.select_dtypes("category")],
        )
    assert found["zh_CN"] == found["en"]
    assert [
        heading for heading in (*table, *sheet) if not HAN.search(heading) and re.search("^[A-Z]?[a-z]{3}", heading)
    ] == []
