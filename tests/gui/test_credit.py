from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from nnstudio_plugins.domains.credit.example import loans_example


def test_from_a_file_of_loans_to_a_typed_applicants_decision(robot, begin, tmp_path):
    loans_example().table[::3].to_csv(tmp_path / "loans.csv", index=False)
    begin(tmp_path / "loans.csv", "Credit default")
    robot.click("Train")
    robot.wait(lambda: robot.window.page_name == "results")
    assert "= default with AUC" in robot.page.verdict.text()

    def decision():
        robot.go("use")
        robot.page.tabs.setCurrentWidget(case := robot.page.one_case)
        robot.settle()
        case.fields["Past arrears"].clear()
        QTest.keyClicks(case.fields["Past arrears"], "3")
        robot.settle()
        return {label.text() for label in case.findChildren(QLabel) if label.isVisible()}

    slider = robot.open_tab("cut-off").controls.fields["limit"]
    assert (slider.bar.value(), slider.unset.isChecked()) == (167, True)  # break-even: 1,000 in 6,000

    for step, approved, outcome in [(1, "0.0%", "Decline"), (999, "100.0%", "Approve")]:
        robot.go("results")
        cut_off = robot.open_tab("cut-off")
        cut_off.controls.fields["limit"].bar.setValue(step)
        robot.wait(lambda own=cut_off, share=approved: own.views[0].items[1].value == share, 10)
        assert {"Score", "Grade", outcome, "Past arrears is high"} <= decision()

    why = robot.open_tab("why")
    assert why.controls.fields["output"].currentText() == "default"
    assert why.controls.fields["source"].currentText() == "Training rows"
    assert why.views[0].items[0].title == "Chance of “default”, this row"
