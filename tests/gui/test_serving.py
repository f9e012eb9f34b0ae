"""The server, on loopback, and the steps without a browser."""

import http.client
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

import pymldr
from pymldr import resampling
from pymldr.gui import launch, sources, steps


def status(url, path="/", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_only_its_own_page_may_talk_to_it(gui):
    assert urlsplit(gui.url).hostname == "127.0.0.1"
    assert status(gui.url) == status(gui.url, Host="localhost:8000") == 200
    assert status(gui.url, Host="rebound.example") == 403
    socket = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    assert status(gui.url, "/websocket/", Origin=gui.url.rstrip("/"), **socket) == 101
    assert status(gui.url, "/websocket/", Origin="http://other.example", **socket) == 403


def test_refusals(gui, monkeypatch):
    with pytest.raises(OSError, match="choose another port"):
        launch(port=urlsplit(gui.url).port, open_browser=False)
    with pytest.raises(FileNotFoundError):
        launch("no such file.csv", open_browser=False)
    monkeypatch.setitem(sys.modules, "shiny", None)
    with pytest.raises(ImportError, match=r'pip install ".\[gui\]"'):
        launch()


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot send Ctrl-C to one process")
def test_the_command_serves_until_ctrl_c():
    code = "import signal, pymldr.cli; signal.signal(2, signal.default_int_handler); exit(pymldr.cli.main())"
    with subprocess.Popen(
        [sys.executable, "-c", code, "gui", "birds", "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as process:
        assert status(process.stdout.readline().split()[3].rstrip(";")) == 200
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


def test_ctrl_c_while_the_address_is_printed(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("pymldr.gui.serving.print", interrupt, raising=False)
    assert repr(launch(open_browser=False, block=True)) == "pymldr has stopped"


@pytest.mark.parametrize("name", sorted(set(resampling.__all__) - {"plot_resampling"}))
def test_each_samplers_code_gives_its_data(name):
    step, result = steps.resampled(sources.bundled("emotions"), name, 0.1, 3), {}
    exec(step.script(), result)
    assert result["mld"] == step.mld != pymldr.load("emotions")


def test_a_files_name_stays_a_name(tmp_path):
    (tmp_path / "0.csv").write_text("n,a\n5,1\n")
    (tmp_path / "own").mkdir()
    upload = {"name": "../x');print('.csv", "size": 8, "datapath": tmp_path / "0.csv"}
    files = sources.Files.uploaded([upload], tmp_path / "own", 100)
    assert files.path.parent == tmp_path / "own"
    assert files.read({"label_amount": 1}, None).code == f"mld = pymldr.read({files.name!r}, label_amount=1)"
