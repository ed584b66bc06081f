import numpy as np
import pytest

from nnstudio_plugins.domains.signals.combinations import faults_in


def sets(classes, several="auto"):
    found = faults_in(classes, several)
    return found and [set(np.compress(present, found.names)) for present in found.present]


@pytest.mark.parametrize("both", ["R1+C2", "C2, R1", "R1、C2", "c2 & r1", "R1＋C2", "R1，C2", "R1; C2"])
def test_faults_are_joined_in_any_usual_way(both):
    assert sets(["正常", "R1", "C2", both]) == [set(), {"R1"}, {"C2"}, {"R1", "C2"}]


@pytest.mark.parametrize(
    "classes",
    [
        ["Wear, mild", "Wear, severe", "Normal"],
        ["Wear & tear", "OK"],
        ["R1+", "R1-", "+C2"],
        ["R1+50%", "R1-50%", "R1"],
    ],
)
def test_marks_within_a_name_join_nothing(classes):
    assert sets(classes) is None


def test_signed_faults_can_be_joined():
    assert sets(["R1+50%+C2-50%", "R1+, C2-"]) == [{"R1+50%", "C2-50%"}, {"R1+", "C2-"}]


def test_the_user_has_the_last_word():
    assert sets(["A+B", "A"], "no") is None
    assert sets(["A, B", "C"], "yes") == [{"A", "B"}, {"C"}]


def test_two_healthy_classes_stay_apart():
    assert sets(["Normal 1", "Normal 2", "A+B"]) == [set(), {"Normal 2"}, {"A", "B"}]
