"""The installed command, in processes of its own."""

import json
import os
import pty
import re
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import voxcorpus
from annotations.labels import read_labels
from benchmarks.diarization import error_rate
from schemas.span import Span
from schemas.speech import Turn
from tests.sample import EVENING, EXCERPT, GUEST, MORNING, hashes, turns, voice_called
from voxcorpus.cli.summary import quoted, show_report

PROGRAM = Path(sys.executable).with_name("voxcorpus")
COLLECT = [PROGRAM, "collect", GUEST, MORNING, EVENING, "--embedder", "builtin"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_the_demo_works_without_the_embedder_and_beside_a_users_own_names(command, site, tmp_path, collected_once):
    for folder in ("corpus", "annotations"):
        (tmp_path / folder).mkdir()
    for module in ("flows.py", "schemas.py"):
        (tmp_path / module).write_text("raise SystemExit('the wrong module')")
    # A hub that has nothing. The segmentation model is in the cache by now.
    done = command(
        "demo", env={"HF_ENDPOINT": site.url, "VOXCORPUS_MODELS": "", "HF_HUB_CACHE": hub_with_segmentation()}
    )
    assert "built-in embedder" in done.stderr
    assert "synthetic" in done.stderr
    assert re.search(r"minutes of the 20 to 25 wanted, in \d\d clips from 2 sessions", done.stdout)
    assert "duplicate" in done.stdout
    assert "Now your own" in done.stdout
    assert json.loads(command("stats", "voxcorpus-demo/release-1", "--json").stdout)["sessions"] == 2
    assert "EER" in done.stdout


def hub_with_segmentation():
    """A copy of the hub's cache without CAM++, which a developer's own may hold."""
    from annotations.models import SEGMENTATION, locate

    snapshot = Path("hub", f"models--{SEGMENTATION.repository.replace('/', '--')}", "snapshots", SEGMENTATION.revision)
    (snapshot / SEGMENTATION.hub_path).parent.mkdir(parents=True)
    (snapshot / SEGMENTATION.hub_path).write_bytes(locate(SEGMENTATION).read_bytes())
    return str(Path("hub").absolute())


def test_collect_does_not_change_model_by_itself(command, site, tmp_path):
    env = {"HF_ENDPOINT": site.url, "VOXCORPUS_MODELS": "", "HF_HUB_CACHE": hub_with_segmentation()}
    done = command("collect", GUEST, MORNING, status=1, env=env)
    assert all(way in done.stderr for way in ("--models", "VOXCORPUS_MODELS", "--embedder builtin"))
    assert not (tmp_path / "my-corpus").exists()


def test_the_api_works_beside_data_folders_called_corpus_and_annotations(collected, tmp_path):
    for folder in ("corpus", "annotations"):
        (tmp_path / folder).mkdir()
    srt = str(EVENING.with_suffix(".en.srt"))
    script = f"import voxcorpus; print(len(voxcorpus.clips()), len(voxcorpus.captions({srt!r})))"
    clips, words = subprocess.check_output([sys.executable, "-c", script]).split()
    assert int(clips) == len(voxcorpus.clips())
    assert int(words) > 200


def test_list_and_captions_give_what_the_api_gives(command, collected):
    for name in ("speakers", "sessions", "clips"):
        listed = json.loads(command("list", name, "--json", cwd=collected / "wav").stdout)
        assert listed == [each.model_dump(mode="json") for each in getattr(voxcorpus, name)()]
        assert len(command("list", name).stdout.splitlines()) == len(listed) + 1
    captions = MORNING.with_suffix(".en.vtt")
    assert json.loads(command("captions", captions, "--json").stdout) == [
        w._asdict() for w in voxcorpus.captions(captions)
    ]


def test_help_and_list_load_nothing_heavy(command, collected):
    for arguments in (["--help"], ["list", "clips"]):
        imports = command(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "typer" in imports
        assert not re.search(r"\| +(numpy|prefect|onnxruntime|pandas)$", imports, re.MULTILINE)


def test_exit_statuses(command, corpus):
    assert "NAME" in command("collect", status=2).stderr
    assert "no corpus" in command("list", "clips", "--corpus", "nowhere", status=1).stderr
    done = command("collect", GUEST, "missing.wav", EXCERPT, "--json", status=1)
    assert [each["status"] for each in json.loads(done.stdout)["sources"]] == ["failed", "new"]
    assert "missing.wav" in done.stderr


def test_slips_in_a_name_are_pointed_out(command, collected, capsys):
    assert f'write "{GUEST}"' in command("collect", *GUEST.split(), MORNING, status=2).stderr
    show_report(voxcorpus.collect("Odo Quilfeather", MORNING))
    shown = capsys.readouterr().out
    assert "voxcorpus speaker join odo-quillfeather odo-quilfeather" in shown
    assert 'voxcorpus confirm "Odo Quilfeather" ' in shown


@pytest.mark.parametrize("text", ["Inês", "Conan O'Brien", 'Dwayne "The Rock" $J', "a\\b", "../my corpus"])
def test_a_suggested_command_can_be_pasted(text):
    assert subprocess.check_output(["sh", "-c", f"printf %s {quoted(text)}"], text=True) == text


def test_editing_commands(command, collected):
    command("init", "--quota", "10-12", "--language", "en")
    assert "of the 10 to 12 wanted" in command("edit", "speaker", GUEST, "--name", "[red]Odo\x1b[2J").stdout
    assert "[red]Odo [2J" in command("list", "speakers").stdout
    assert json.loads(command("edit", "session", EVENING.name, "--recorded", "", "--json").stdout)[0]["age"] is None
    assert len(json.loads(command("session", "join", MORNING.name, EVENING.name, "--json").stdout)) == 1
    assert len(json.loads(command("session", "split", EVENING.name, "--json").stdout)) == 2


def test_a_terminal_gets_progress_bars_and_is_asked_who_the_guest_is(corpus):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(COLLECT[:4], stdin=theirs, stdout=theirs, stderr=theirs, env=env) as process:
        os.close(theirs)
        screen = b""
        while b"Which voice is" not in screen:
            screen += os.read(ours, 4096)
        os.write(ours, voice_called("guest", voxcorpus.speakers()[0]).encode() + b"\n")
        while b"confirmed by a person" not in screen:
            screen += os.read(ours, 4096)
        assert process.wait() == 0
    os.close(ours)
    assert re.search(rb"Listening to .*%.*:", screen)
    assert voxcorpus.speakers()[0].clips


@pytest.mark.parametrize(
    ("stop", "moment"),
    [(signal.SIGINT, "intake.jsonl"), (signal.SIGKILL, "recordings/*/audio.flac"), (signal.SIGKILL, "wav/*/*/*.wav")],
)
def test_an_interrupted_run_resumes_with_nothing_lost_or_doubled(collected_once, tmp_path, stop, moment):
    corpus = tmp_path / "my-corpus"
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    with subprocess.Popen(
        COLLECT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as process:
        wait_for(lambda: any(corpus.glob(moment)))
        process.send_signal(stop)
        complaints = process.stderr.read()
    assert process.returncode in (130, -signal.SIGKILL)
    assert "Traceback" not in complaints
    voxcorpus.collect(GUEST, [MORNING, EVENING])
    assert hashes(corpus / "wav") == hashes(collected_once / "wav")
    assert (corpus / "intake.jsonl").read_text().count("appearance") == 2


def test_two_first_runs_at_once_agree(collected_once, tmp_path):
    runs = [subprocess.Popen(COLLECT, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert hashes(tmp_path / "my-corpus" / "wav") == hashes(collected_once / "wav")
    assert (tmp_path / "my-corpus" / "intake.jsonl").read_text().count("appearance") == 2


def test_collect_contacts_nobody(collected, tmp_path):
    """An audit hook refuses and reports every look-up and connection beyond loopback."""
    script = f"""
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        address = arguments[1] if event == "socket.connect" else arguments
        print(host := address[0] if isinstance(address[0], str) else address[0].decode())
        if host != "127.0.0.1":
            raise OSError("refused")
sys.addaudithook(watch)
import voxcorpus
voxcorpus.collect({GUEST!r}, {str(EXCERPT)!r})
"""
    assert set(subprocess.check_output([sys.executable, "-c", script], text=True).split()) == {"127.0.0.1"}


def test_diarize_writes_rttm_for_each_file_that_it_can_read(command, tmp_path):
    assert (
        "missing.wav"
        in command("diarize", "missing.wav", MORNING, "--out", "out", "--embedder", "builtin", status=1).stderr
    )
    assert len({turn.voice for turn in read_labels(tmp_path / "out" / f"{MORNING.stem}.rttm")}) == 2
    truth = [Turn(Span.from_seconds(start, end), who) for start, end, who in turns(MORNING)]
    assert (
        error_rate({MORNING: (truth, 103)}, tmp_path / "out", collar_s=0.25) < 15
    )  # the truth counts pauses as speech


def test_a_users_own_prefect_server_gets_the_run(command, corpus, tmp_path):
    import httpx

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api", "PREFECT_HOME": str(tmp_path / "prefect")}
    assert "does not answer" in command("collect", GUEST, EXCERPT, env=env, status=1).stderr

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    quiet = {"PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1", "PREFECT_SERVER_UI_ENABLED": "false"}
    start = [PROGRAM.with_name("prefect"), "server", "start", "--no-services", "--port", str(port)]
    with subprocess.Popen(start, env=os.environ | env | quiet, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(answers)
            command("collect", GUEST, EXCERPT, env=env)
            runs = httpx.post(f"{env['PREFECT_API_URL']}/flow_runs/filter").json()
        finally:
            server.terminate()
    assert [run["state_type"] for run in runs] == ["COMPLETED"]
