"""The columns that a lender's table may have, beside its inputs."""

from nnstudio.sdk import Role, Text
from nnstudio.sdk.risk import FALLING, RISING

SENSITIVE = "sensitive"

ROLES = (
    Role(
        "target",
        Text("Outcome"),
        Text("Whether each account went bad, in two values. Leave it blank for accounts that are neither yet."),
        headers=(
            "default", "defaulted", "default flag", "is default", "bad", "is bad", "bad flag", "good bad",
            "loan status", "outcome", "target",
            "是否违约", "违约", "违约标志", "是否逾期", "好坏标签", "好坏客户", "贷款状态",
        ),
        kind=None,
        required=True,
    ),
    Role(
        "time",
        Text("Application date"),
        Text("With it, the test is on the latest accounts that are old enough to judge. It is never an input."),
        headers=(
            "application date", "app date", "issue date", "issue d", "origination date", "open date", "loan date",
            "start date", "disbursement date", "vintage", "booked", "applied", "opened", "date", "month",
            "申请日期", "申请时间", "放款日期", "放款时间", "发放日期", "开户日期", "贷款日期", "日期",
        ),
        kind="date",
    ),
    Role(
        SENSITIVE,
        Text("Sensitive"),
        Text("Attributes that the model must not see. The Groups tab shows approval rates by them."),
        headers=(
            "sex", "gender", "race", "ethnicity", "ethnic group", "religion", "nationality", "date of birth",
            "birth date", "birthday", "dob", "性别", "民族", "种族", "宗教", "国籍", "出生日期", "生日",
        ),
        kind=None,
        many=True,
        input=False,
    ),
    Role(RISING, Text("Only raises risk"), Text("A higher value of these may never improve a score."), many=True),
    Role(FALLING, Text("Only lowers risk"), Text("A higher value of these may never worsen a score."), many=True),
)  # fmt: skip
