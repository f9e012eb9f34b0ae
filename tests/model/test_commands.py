"""train, predict, evaluate and explain in the shell."""

import io
import json
import subprocess
import sys

import pandas as pd
import pytest

import pymldr
from pymldr.cli import main
from tests.support import helpdesk_frame


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch, helpdesk_model):
    monkeypatch.chdir(tmp_path)
    helpdesk_model.save("m.pymldr")
    helpdesk_frame(30, 1).to_csv("checked.csv", index=False)


def test_the_three_commands_give_what_python_does(capsys, helpdesk_model):
    helpdesk_frame().to_excel("tickets.xlsx", index=False)
    (new := helpdesk_frame(30, 1).drop(columns="Tags")).to_excel("new.xlsx", index=False)
    assert main(["train", "tickets.xlsx", "--tags", "Tags"]) == 0
    assert (
        "Left out 'Ticket No', which only names the row. To learn from it, name it in --features.\n"
        in capsys.readouterr().out
    )
    assert main(["predict", "tickets.pymldr", "new.xlsx", "-o", "tagged.xlsx", "--at-least", "1"]) == 0
    expected = helpdesk_model.predict(new, at_least=1).tags.map("; ".join)
    assert pd.read_excel("tagged.xlsx")["tags"].tolist() == expected.tolist()
    capsys.readouterr()
    assert main(["evaluate", "tickets.pymldr", "checked.csv", "--json", "--top-k", "1"]) == 0
    assert json.loads(capsys.readouterr().out) == helpdesk_model.evaluate("checked.csv", top_k=1).to_dict()
    assert main(["summary", "tickets.pymldr", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["columns"]["Opened"] == "date"


def test_a_pipe_carries_nothing_but_the_table(helpdesk_model):
    rows = helpdesk_frame(30, 1).drop(columns="Tags")
    command = [sys.executable, "-m", "pymldr", "predict", "m.pymldr", "-", "--shape", "indicators"]
    command += ["--exclusive", "billing,login", "--parent", "mobile=weekend"]
    done = subprocess.run(command, input=rows.to_csv(index=False).encode(), capture_output=True, check=True)
    expected = helpdesk_model.predict(rows, exclusive=["billing", "login"], parents={"mobile": "weekend"}).indicators
    assert pd.read_csv(io.BytesIO(done.stdout))[list(expected)].equals(expected)
    assert b"to 30 rows" in done.stderr


def test_explain(capsys):
    assert main(["explain", "m.pymldr", "--labels", "billing", "--top", "1"]) == 0
    assert capsys.readouterr().out.split()[:4:3] == ["billing", "invoice"]
    assert main(["explain", "m.pymldr", "checked.csv", "-o", "why.xlsx", "--top-k", "1"]) == 0
    assert pd.read_excel("why.xlsx")["row"].unique().tolist() == list(range(1, 31))


def test_tidying_while_training():
    helpdesk_frame().replace({"Tags": {"login": "user::login"}}, regex=True).to_csv("t.csv", index=False)
    assert main(["train", "t.csv", "--tags", "Tags", "--parent-separator", "::", "-e", "MLkNN", "-o", "own"]) == 0
    assert "user" in pymldr.load_model("own").label_names
    assert main(["summary", "own"]) == 0


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("train checked.csv --tags Tags -o checked.csv", 2, "named like data"),
        ("train checked.csv --tags Tags -o no/m.pymldr", 1, "does not exist"),
        ("predict checked.csv m.pymldr", 1, "not a pymldr model"),
        ("predict m.pymldr checked.csv -o out.arff", 1, "or pass --format"),
        ("predict m.pymldr checked.csv --recall 0.9999", 1, "Pass --recall 0.9"),
        ("predict m.pymldr checked.csv --top-k 1 --at-most 2", 1, "pass --top-k, or --at-least and --at-most"),
        ("predict m.pymldr checked.csv --sheet 1", 1, "does not take 'sheet'"),
        ("predict m.pymldr emotions", 1, "lack the column 'Body'"),
        ("summary m.pymldr emotions", 2, "alone"),
    ],
)
def test_errors(capsys, arguments, status, words):
    assert main(arguments.split()) == status
    printed = capsys.readouterr()
    assert words in printed.err
    assert not printed.out
