import json
import re
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from threading import Event
from urllib.parse import urlsplit

import pytest
from fastapi.testclient import TestClient
from ivekit import api
from ivekit.review.serving import local_app, media_response
from support.clips import clip, work_with
from support.command import ivekit
from support.reviewing import ORIGIN


@pytest.fixture
def client(tmp_path):
    (folder := tmp_path / "own").mkdir()
    (folder / "a.mp4").write_bytes(b"0123456789")
    (folder / "recipe.yaml").write_text("seed: 0")
    (tmp_path / "outside.mp4").write_bytes(b"private")
    (folder / "link.mp4").symlink_to(tmp_path / "outside.mp4")
    app = local_app()
    app.api_route("/media", methods=["GET", "POST"])(lambda name: media_response(folder, name))
    return TestClient(app, base_url=ORIGIN)


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("GET", {}, 200),
        ("POST", {"Origin": ORIGIN}, 200),
        ("POST", {"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),  # Through a tunnel.
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),  # A link.
        ("GET", {"Host": "other.test:8123"}, 403),
        ("GET", {"Host": "localhost.other.test"}, 403),
        ("GET", {"Origin": "http://other.test"}, 403),
        ("GET", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "video"}, 403),
        ("POST", {}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Origin": "http://127.0.0.1:8124"}, 403),
    ],
)
def test_only_its_own_pages_are_answered(client, method, headers, status):
    response = client.request(method, "/media?name=a.mp4", headers=headers)
    assert response.status_code == status
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_only_the_folders_own_media_is_served(client, tmp_path):
    part = client.get("/media?name=a.mp4", headers={"Range": "bytes=2-4"})
    assert (part.status_code, part.content, part.headers["Content-Type"]) == (206, b"234", "video/mp4")
    for name in ("../outside.mp4", str(tmp_path / "outside.mp4"), "link.mp4", "recipe.yaml", "", "a\0.mp4"):
        assert client.get("/media", params={"name": name}).status_code == 404


def test_the_api_serves_on_loopback_until_it_is_stopped(tmp_path):
    work, stop, seen = work_with(tmp_path, [clip()]), Event(), []

    def ready(url):
        connection = HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", "/")
        seen.extend([urlsplit(url).hostname, connection.getresponse().status])
        stop.set()

    result = api.review(work.root, open_browser=False, on_ready=ready, stop=stop)
    assert seen == ["127.0.0.1", 200]
    assert result.clips == api.ReviewCounts(total=1, reviewed=0, rejected=0, corrected=0, flagged=0)


def test_bad_input_ends_with_one_message(tmp_path):
    ended = ivekit("review", tmp_path, "--no-browser")
    assert ended.code == 2 and "is not a work folder" in ended.err
    work = work_with(tmp_path / "work", [clip()])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = ivekit("review", work.root, "--no-browser", "--port", taken.getsockname()[1])
    assert ended.code == 2 and "it is in use" in ended.err


@pytest.mark.slow
def test_ctrl_c_ends_it_cleanly_while_a_video_is_half_sent(tmp_path):
    work = work_with(tmp_path, [clip()])
    (work.root / "clips/shared.mp4").write_bytes(bytes(30_000_000))
    start = (
        "import signal; signal.signal(2, signal.default_int_handler); import ivekit.cli.main as m; m.main()"
    )
    command = [sys.executable, "-c", start, "review", work.root, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            host = re.search(r"http://(\S+)/", process.stdout.readline())[1]
            page, video = HTTPConnection(host), HTTPConnection(host)
            body = json.dumps({"kind": "clip", "targets": ["clip00000"], "verdict": "reject"})
            headers = {"Origin": f"http://{host}", "Content-Type": "application/json"}
            page.request("POST", "/_private/verdict", body, headers)
            video.request("GET", "/_private/video?id=clip00000")
            assert page.getresponse().status == video.getresponse().status == 200
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, err) == (0, "")
    assert re.search(r"clips +1 +1 +1 +0 +0", out) and "Next: ivekit prompt" in out
