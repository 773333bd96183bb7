import pytest

from flared.sources.download import MAX_BODY_BYTES, download, shown
from flared.sources.errors import FeedError, NoAnswerError
from tests.support import DEAD_URL
from tests.support.upstream import body, drip, hang, hang_up, status


@pytest.mark.parametrize(
    "fault",
    [
        hang,
        drip(),
        drip(b"HTTP/1.1 200 OK\r\nX-Slow:"),
        drip(b"HTTP/1.1 200 OK\r\nContent-Length: 9999999\r\n\r\n"),
        drip(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nffff\r\n"),
    ],
    ids=["silence", "body", "header", "sized body", "chunk"],
)
@pytest.mark.timeout(30)
def test_the_deadline_covers_the_whole_request(upstream, fault):
    upstream.faults[""] = fault
    with pytest.raises(NoAnswerError, match=r"no whole answer within 0\.3s"):
        download(upstream.url, 0.3)


@pytest.mark.parametrize("compressed", [False, True])
def test_the_size_limit_applies_after_decompression(upstream, compressed):
    content = b" " * (MAX_BODY_BYTES + 1)
    upstream.faults[""] = body(content) if compressed else status(200, content=content)
    with pytest.raises(FeedError, match="over the limit of 32 MB"):
        download(upstream.url, 60)


@pytest.mark.parametrize(
    "fault",
    [
        hang_up,
        status(200, {"Content-Length": "100"}, b"[]"),
        status(200, {"Content-Encoding": "gzip"}, b"[]"),
        status(302, {"Location": "/"}),
        status(302, {"Location": "http://["}),
    ],
    ids=["dropped", "cut short", "not gzip", "redirect loop", "bad redirect"],
)
def test_a_broken_answer_is_a_feed_error(upstream, fault):
    upstream.faults[""] = fault
    with pytest.raises(FeedError):
        download(upstream.url, 60)


def test_a_redirect_is_followed_without_reading_its_body(upstream):
    upstream.faults["old"] = drip(b"HTTP/1.0 301 Moved\r\nLocation: /new\r\n\r\n")
    upstream.faults["new"] = body(b"[1]")
    assert download(f"{upstream.url}/old", 20).body == b"[1]"


def test_a_refused_connection_is_said_plainly():
    with pytest.raises(NoAnswerError, match=r"^Connection refused$"):
        download(DEAD_URL, 60)


def test_credentials_are_not_shown():
    assert shown("https://me:secret@localhost:81/json/a.json?key=1") == "localhost:81/json/a.json"
