import numpy as np
import pytest

from pymldr.core.expression import matching_rows


@pytest.mark.parametrize(
    ("expression", "rows"),
    [
        ("bug == 1", [0, 2, 3]),
        ("`ui-ux` == 1 and .labelcount > 1", [0, 3]),
        ("bug == 1 & `ui-ux` == 0 | urgent == 1", [2, 3]),
        ("bug and not urgent", [0, 2]),
        ("!bug", [1, 4]),
        (".SCUMBLE > .01", [3]),
        ("hours != 3", [0, 2, 3]),
        ("not hours > 2", [0, 2]),
        ("hours > 2 or `ui-ux`", [0, 1, 3, 4]),
        ("0 < hours <= 3", [0, 4]),
        ("-hours * 2 + 2^3 > 4", [0, 2]),
        ("hours %% 2 == 1", [4]),
        ("1 / hours > 1e9", [2]),
        ("9 ** 9 ** 9 ** 9 > 1", [0, 1, 2, 3, 4]),
        ("is.na(hours) || isna(team)", [1, 2]),
        ("team == 'web'", [0, 3]),
        ("team != 'web'", [1, 4]),
        ("team %in% c('app', \"ops\")", [1, 4]),
        ("team not in ['app', 'hr']", [0, 3, 4]),
        ("team in ('app')", [1]),
        ("hours in (0, 8, -1)", [2, 3]),
        ("paid == TRUE", [0, 2, 3]),
        ("opened >= '2024-02-01'", [1, 2]),
        ("body == 'it\\'s down' or body == 'NA'", [0, 4]),
        ("body == 'a & `b`'", []),
        ("bug == 1\n  and urgent == 1", [3]),
    ],
)
def test_filters(tickets, expression, rows):
    assert matching_rows(expression, tickets._data).tolist() == rows


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("ui-ux == 1", "write `ui-ux` in backticks"),
        ("huors > 1", "did you mean 'hours'"),
        ("team == web", "text goes in quotes"),
        ("team == 'Web'", "did you mean 'web'"),
        ("team == 1", "used as a number"),
        ("hours == '3'", "used as a number"),
        ("team > 'app'", "no order"),
        ("opened > '01/02/2024'", "2024-01-31"),
        ("bug = 1", "compare with =="),
        ("hours + 1", "not a condition"),
        ("hours and bug", "compare it first"),
        ("'down' in body", "list of values"),
        ("", "malformed"),
        ("(" * 500 + "bug" + ")" * 500, "malformed"),
        ("-" * 50_000 + "1 > 0", "malformed"),
        ("hours.mean() > 1", "no column"),
        ("hours(1)", "beyond"),
        ("hours[0] > 1", "beyond"),
        ("__import__('os').getcwd()", "no column"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_filters_say_why(tickets, expression, words):
    with pytest.raises(ValueError, match=words):
        tickets[expression]


def test_an_expression_agrees_with_pandas(birds):
    frame = birds.dataset
    mask = (frame["Pacific Wren"] == 1) & (frame["location"].astype(int) >= 10) & (birds.instances["SCUMBLE"] > 0.01)
    assert 0 < np.count_nonzero(mask) < 81
    assert birds["`Pacific Wren` == 1 and location >= 10 and .SCUMBLE > 0.01"] == birds[mask]
