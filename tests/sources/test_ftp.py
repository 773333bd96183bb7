import asyncio
import threading

import aioftp
import pytest

from flared.sources.download import MAX_BODY_BYTES
from flared.sources.errors import FeedError, NoAnswerError, NotFoundError
from flared.sources.ftp import download_ftp


@pytest.fixture
def url(tmp_path):
    loop = asyncio.new_event_loop()
    server = aioftp.Server([aioftp.User(base_path=tmp_path)], block_size=2**20)
    loop.run_until_complete(server.start("127.0.0.1", 0))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield f"ftp://127.0.0.1:{server.server_port}"
    asyncio.run_coroutine_threadsafe(server.close(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def test_a_file_comes_byte_for_byte(url, tmp_path):
    (tmp_path / "pub").mkdir()
    (tmp_path / "pub" / "a.gz").write_bytes(bytes(range(256)) * 100)
    assert download_ftp(f"{url}/pub/a.gz", 30) == bytes(range(256)) * 100


def test_a_missing_file_is_told_from_a_missing_server(url):
    with pytest.raises(NotFoundError):
        download_ftp(f"{url}/pub/none", 30)
    with pytest.raises(NoAnswerError):
        download_ftp("ftp://127.0.0.1:9/pub/none", 30)


def test_a_huge_file_is_refused(url, tmp_path):
    (tmp_path / "huge").write_bytes(bytes(MAX_BODY_BYTES + 1))
    with pytest.raises(FeedError, match="over the limit"):
        download_ftp(f"{url}/huge", 60)
