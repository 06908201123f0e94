import argparse
import http.server
import io
import tarfile
import threading

import pytest

from stepchem.commands import download as command
from stepchem.dataset import download
from stepchem.errors import StepchemError

NAMES = ["train.txt.proc", "valid.txt.proc", "test.txt.proc"]


def content(name):
    return f"the reactions of {name}\n".encode() * 50


def archive(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/").removesuffix(".tar.gz")
        self.server.asked.append(name)
        if name not in self.server.archives:
            self.send_error(404)
            return
        body = self.server.archives[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: self.server.hang_up_after])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Stands in for GitHub, on loopback, in every test."""
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.archives, server.asked, server.hang_up_after = {}, [], None

        def publish(name, members):
            server.archives[name] = archive(members)
            monkeypatch.setitem(download.BLOB_IDS, name, download.blob_id(server.archives[name]))

        server.publish = publish
        for name in NAMES:
            publish(name, {name: content(name)})
        monkeypatch.setattr(download, "SOURCE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def run(*words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_args(words))


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_blob_id_is_the_one_that_git_gives():
    assert download.blob_id(b"hello\n") == "ce013625030ba8dba906f756967f9e9ca394464a"


def test_the_three_splits_arrive_in_dataset(tmp_path):
    run()
    assert files_in(tmp_path / "dataset") == {name: content(name) for name in NAMES}


def test_a_file_that_is_already_there_is_kept(server, tmp_path, capsys):
    (tmp_path / "train.txt.proc").write_text("my own")
    run("--output", ".")
    assert (tmp_path / "train.txt.proc").read_text() == "my own"
    assert server.asked == NAMES[1:]
    assert "train.txt.proc is already there" in capsys.readouterr().out


def test_a_failed_download_goes_on_from_the_missing_file(server, tmp_path):
    withheld = server.archives.pop("valid.txt.proc")
    with pytest.raises(StepchemError, match=r"cannot fetch .*valid.*404"):
        run()
    assert list(files_in(tmp_path / "dataset")) == ["train.txt.proc"]
    server.archives["valid.txt.proc"] = withheld
    run()
    assert server.asked.count("train.txt.proc") == 1
    assert len(files_in(tmp_path / "dataset")) == 3


@pytest.mark.parametrize("fault", ["another archive", "a sign-in page", "a dropped connection"])
def test_a_wrong_answer_leaves_nothing_behind(server, tmp_path, fault):
    if fault == "another archive":
        server.archives["train.txt.proc"] = archive({"train.txt.proc": b"changed"})
    elif fault == "a sign-in page":
        server.archives["train.txt.proc"] = b"<html>Sign in to use this network</html>"
    else:
        server.hang_up_after = 40
    with pytest.raises(StepchemError, match="checksum is wrong"):
        run()
    assert files_in(tmp_path / "dataset") == {}


def test_names_inside_an_archive_never_reach_the_disk(server, tmp_path):
    server.publish("train.txt.proc", {"._train.txt.proc": b"x", "../elsewhere": b"reactions"})
    run()
    assert [path.name for path in tmp_path.iterdir()] == ["dataset"]
    assert sorted(files_in(tmp_path / "dataset")) == sorted(NAMES)
    assert (tmp_path / "dataset/train.txt.proc").read_bytes() == b"reactions"


def test_archives_carried_to_a_machine_with_no_network_are_taken(server, tmp_path):
    (tmp_path / "my stick").mkdir()
    for name in NAMES:
        (tmp_path / "my stick" / f"{name}.tar.gz").write_bytes(server.archives[name])
    run("--source", "my stick")
    assert server.asked == []
    assert files_in(tmp_path / "dataset") == {name: content(name) for name in NAMES}


def test_an_output_that_is_a_file_is_named(tmp_path):
    (tmp_path / "dataset").touch()
    with pytest.raises(StepchemError, match="cannot make the folder dataset"):
        run()
