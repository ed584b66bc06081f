"""Networks and software projects, graded as assessors graded earlier ones."""

from nnstudio.sdk import Text
from nnstudio.sdk.application import classic_bp
from nnstudio.sdk.grading import Scale
from nnstudio_plugins.domains.ratings.rating import Indicator, ScoreRating, outcome

OUT_OF_ONE = Text("0 to 1")
ASSESSED = Text("It needs ten or more past assessments: any indicators, and the overall score out of 1, 5, 10 or 100.")


def _marked(id: str, title: str, help: str, header: str, effect: float) -> Indicator:
    return Indicator(id, title, help, OUT_OF_ONE, (header,), kind=None, usual=(0.1, 1), digits=2, effect=effect)


class NetworkSecurity(ScoreRating):
    id = "network-security"
    title = Text("Network security")
    summary = Text("Grade a computer network from physical, logical and management indicators.")
    group = Text("Computing")
    order = 60
    guide = (
        Text("Use it to grade further networks in the way that your assessors graded earlier ones."),
        ASSESSED,
        Text("It copies the assessors' judgement. It does not test a network, or give the chance of a break-in."),
    )
    roles = (
        outcome(
            Text("Security score"),
            Text("The assessors' overall mark. Higher is safer."),
            "安全评分",
            "安全得分",
            "评价值",
        ),
        _marked("physical", Text("Physical security"), Text("Rooms, power, cables and equipment."), "物理安全", 1),
        _marked("access", Text("Access control"), Text("Accounts, rights and firewalls."), "访问控制", 2.5),
        _marked("data", Text("Data protection"), Text("Encryption, backup and recovery."), "数据安全", 2),
        _marked("detection", Text("Intrusion defence"), Text("Detection, audit and antivirus."), "入侵防范", 2),
        _marked("management", Text("Security management"), Text("Rules, training and response."), "管理安全", 1.5),
    )
    scale = Scale(
        names=[Text("D: unsafe"), Text("C: at risk"), Text("B: fairly safe"), Text("A: safe")], edges=[0.6, 0.7, 0.8]
    )
    presets = (
        classic_bp(
            "classic",
            Text("Classic 5-19-1 BP"),
            Text("19 logsig units and a linear output."),
            19,
            {"model.activation": "logsig"},
        ),
    )
    comparison = ("classic",)
    simulated_rows = 35


_REDUCED = {"steps": ["calendar", "fill", "rough-set", "encode", "scale"], "steps.rough-set.most": 6}


class SoftwareProjectRisk(ScoreRating):
    id = "software-project-risk"
    title = Text("Software project risk")
    summary = Text("Place a project in one of five risk bands, and find the indicators that matter.")
    group = Text("Computing")
    order = 61
    guide = (
        Text("Use it to grade a new project in the way that earlier ones were graded."),
        ASSESSED,
        Text("It copies past judgements. It does not estimate a delay or a cost, or show what would lower the risk."),
    )
    roles = (
        outcome(Text("Risk score"), Text("The overall mark. Higher is riskier."), "risk value", "风险值", "风险评分"),
        _marked("requirements", Text("Changing requirements"), Text("How unsettled they are."), "需求变更", 3),
        _marked("technology", Text("New technology"), Text("How unfamiliar it is."), "技术风险", 2),
        _marked("complexity", Text("Complexity"), Text("The size and the links to other systems."), "复杂度", 2),
        _marked("schedule", Text("Schedule pressure"), Text("How tight the deadline is."), "进度", 2.5),
        _marked("budget", Text("Budget pressure"), Text("How tight the money is."), "预算", 0.5),
        _marked("turnover", Text("Staff turnover"), Text("How likely people are to leave."), "人员流动", 1.5),
        _marked("experience", Text("Team experience"), Text("With work of this kind."), "团队经验", -1.5),
        _marked("users", Text("User involvement"), Text("How closely they take part."), "用户参与", -0.3),
        _marked("support", Text("Management support"), Text("From the top of the organisation."), "高层支持", -0.3),
        _marked("suppliers", Text("Reliance on suppliers"), Text("How much is done outside."), "外包", 0.2),
    )
    scale = Scale(
        names=[Text("Very low"), Text("Low"), Text("Medium"), Text("High"), Text("Very high")],
        edges=[0.2, 0.4, 0.6, 0.8],
    )
    presets = (
        classic_bp(
            "classic",
            Text("Classic rough set and 6-13-1 BP"),
            Text("At most six indicators; momentum 0.01, and a very slow rate that falls from 0.0001."),
            13,
            _REDUCED
            | {
                "model.trainer": "gdm",
                "model.trainer.momentum": 0.01,
                "model.trainer.rate": 1e-4,
                "model.trainer.schedule": "linear",
                "model.max_fail": 0,
            },
        ),
        classic_bp(
            "classic-lm",
            Text("Rough set and BP by trainlm"),
            Text("The same with MATLAB's usual trainer."),
            13,
            _REDUCED,
        ),
    )
    comparison = ("classic", "classic-lm")
    simulated_rows = 40
