"""Finding, downloading and checking public files, against a server on this computer."""

import hashlib
import importlib
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from markercheck import MissingDataError
from markercheck.datasets import files

CONTENT = b"public data"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Serve one catalogue file over loopback, with an empty cache and no data folder."""
    state = SimpleNamespace(body=CONTENT, status=200, requests=0, stall=False, over=threading.Event())
    state.dropped = 0  # how many of the first connections are closed with no answer
    monkeypatch.setattr("time.sleep", lambda seconds: None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests += 1
            if state.requests <= state.dropped:
                return
            if state.stall:
                state.over.wait(10)
                return
            self.send_response(state.status)
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.source = {
            "url": f"http://127.0.0.1:{server.server_port}/a.txt",
            "sha256": hashlib.sha256(CONTENT).hexdigest(),
        }
        state.cache = tmp_path / "cache"
        monkeypatch.setattr(files, "sources", lambda: {"a.txt": state.source})
        monkeypatch.setattr(files, "requested", {})
        monkeypatch.setenv("MARKERCHECK_CACHE", str(state.cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("MARKERCHECK_DATA", raising=False)
        monkeypatch.delenv("MARKERCHECK_OFFLINE", raising=False)
        yield state
        state.over.set()
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_the_copy_is_damaged(site):
    assert files.fetch("a.txt").read_bytes() == CONTENT
    files.fetch("a.txt").write_bytes(b"damaged")
    assert site.requests == 1
    assert files.fetch("a.txt").read_bytes() == CONTENT
    assert (site.requests, files.requested) == (2, {"a.txt": site.source["sha256"]})


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"body": CONTENT[:5]}, "corrupt"), ({"status": 404}, "failed"), ({"stall": True}, "Timeout")],
)
def test_a_bad_download_leaves_nothing_and_says_how_to_supply_the_file(site, monkeypatch, fault, cause):
    if "stall" in fault:
        monkeypatch.setattr(files, "TIMEOUTS", (4, 0.05))
    vars(site).update(fault)
    with pytest.raises(MissingDataError, match=f"a.txt.*{cause}.*{site.source['url']}.*MARKERCHECK_DATA"):
        files.fetch("a.txt")
    assert not [path for path in site.cache.rglob("*") if path.is_file()]
    assert files.requested == {"a.txt": None}


@pytest.mark.parametrize("dropped", [1, 2])
def test_a_broken_connection_is_tried_again(site, dropped):
    site.dropped = dropped
    assert files.fetch("a.txt").read_bytes() == CONTENT
    assert site.requests == dropped + 1


def test_a_download_is_given_up_after_three_tries(site):
    site.dropped = 3
    with pytest.raises(MissingDataError, match="download failed"):
        files.fetch("a.txt")
    assert site.requests == 3


def test_offline_makes_no_request(site, monkeypatch):
    monkeypatch.setenv("MARKERCHECK_OFFLINE", "1")
    with pytest.raises(MissingDataError, match="switched off"):
        files.fetch("a.txt")
    assert site.requests == 0


def test_the_data_folder_comes_first_and_is_checked_but_never_changed(site, tmp_path, monkeypatch):
    monkeypatch.setenv("MARKERCHECK_DATA", str(tmp_path))
    (supplied := tmp_path / "a.txt").write_bytes(CONTENT)
    assert files.fetch("a.txt") == supplied
    supplied.write_bytes(b"edited")
    with pytest.raises(MissingDataError, match="damaged"):
        files.fetch("a.txt")
    assert (site.requests, supplied.read_bytes()) == (0, b"edited")


def test_what_is_derived_is_reused_only_while_file_code_and_store_are_unchanged(site, tmp_path, monkeypatch):
    code = tmp_path / "parser_under_test.py"
    code.write_text("calls = []\ndef parse(path):\n    calls.append(path)\n    return path.read_text()\n")
    monkeypatch.syspath_prepend(tmp_path)
    parser = importlib.import_module(code.stem)
    monkeypatch.setitem(sys.modules, code.stem, sys.modules.pop(code.stem))

    def derive():
        return files.derived("a.txt", parser.parse), len(parser.calls)

    assert derive() == derive() == ("public data", 1)
    (stored,) = (site.cache / "derived").iterdir()
    stored.write_bytes(stored.read_bytes().replace(b"public", b"broken"))
    assert derive() == derive() == ("public data", 2)
    code.write_text(code.read_text() + "# edited\n")
    assert derive() == ("public data", 3)
    site.body, site.source["sha256"] = b"new", hashlib.sha256(b"new").hexdigest()
    assert derive() == ("new", 4)


@pytest.mark.parametrize("edited", ["r_files.py", "tcga_records.py"])
def test_an_edit_to_any_reader_derives_again(site, monkeypatch, edited):
    files.derived("a.txt", Path.read_text)
    checksum = files.sha256
    monkeypatch.setattr(files, "sha256", lambda path: "edited" if path.name == edited else checksum(path))
    files.derived("a.txt", Path.read_text)
    assert len(list((site.cache / "derived").iterdir())) == 2


def test_every_source_has_an_address_a_checksum_and_terms():
    for source in files.sources().values():
        assert source["url"].startswith("https://")
        assert re.fullmatch("[0-9a-f]{64}", source["sha256"])
        assert source["terms"]
