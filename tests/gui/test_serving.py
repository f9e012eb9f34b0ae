"""The server, on loopback."""

import http.client
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from pymldr.gui import launch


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
