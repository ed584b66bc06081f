import numpy as np
import pytest

from nnstudio.sdk.outcomes import bad_outcome


@pytest.mark.parametrize(
    ("bad", "good", "heading"),
    [
        *(
            (bad, good, "")
            for bad, good in [("坏客户", "好客户"), ("不良", "良好"), ("逾期", "未逾期"), ("未结清", "已结清")]
        ),
        *((bad, good, "") for bad, good in [("*ST", "非ST"), ("ST公司", "其他"), ("不正常", "A"), ("B", "无违约")]),
        *(
            (bad, good, "")
            for bad, good in [("Charged Off", "Current"), ("default", "non-default"), ("unpaid", "paid")]
        ),
        ("是", "否", "是否违约"),
        ("有", "无", "有无逾期"),
        ("否", "是", "是否按时还款"),
        ("0", "1", "loan_repaid"),
    ],
)
def test_words_tell_the_bad_outcome_even_if_it_is_the_commoner(bad, good, heading):
    assert bad_outcome([bad, good], np.array([0.62, 0.38]), None, heading) == (0, True)
    assert bad_outcome([good, bad], np.array([0.38, 0.62]), None, heading) == (1, True)


@pytest.mark.parametrize(
    ("names", "shares", "heading", "found"),
    [
        (["1", "2"], [0.7, 0.3], "default", (1, True)),  # 1 is no "yes" beside 2
        (["0", "1"], [0.1, 0.9], "违约", (0, False)),
        (["0", "1"], [0.5, 0.5], "好坏标签", (1, False)),
        (["first", "standard"], [0.8, 0.2], "status", (1, True)),  # no ST in these
    ],
)
def test_words_that_say_nothing_leave_it_to_the_shares(names, shares, heading, found):
    assert bad_outcome(names, np.array(shares), None, heading) == found
