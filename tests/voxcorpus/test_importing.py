"""Importing ready-cut clips."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import voxcorpus
from corpus.imports.layouts import read_layout
from tests.readycut import read_rows, splits_of, write_table
from tests.sample import ffmpeg, hashes


def take(path, **options):
    return voxcorpus.import_clips(path, embedder="builtin", **options)


def put(source, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(source, path)


def test_every_clip_comes_in_with_its_samples_and_labels(imported, rows):
    by_file = {Path(clip.source).resolve(): clip for clip in voxcorpus.clips()}
    for row in rows:
        clip = by_file[Path(row["path"])]
        assert (clip.speaker, clip.text, clip.status) == (row["speaker"], row["text"], "accepted")
        assert np.array_equal(soundfile.read(imported / clip.path)[0], soundfile.read(row["path"])[0])
    assert max(clip.duration for clip in by_file.values()) > 5
    assert voxcorpus.validate() == []


def test_everybodys_s01_is_not_one_session_unless_declared(imported, rows, tmp_path):
    assert len({session.session for session in voxcorpus.sessions()}) == 9
    take(write_table(rows), global_sessions=True, corpus="other")
    assert {session.session for session in voxcorpus.sessions(corpus="other")} == {"s01", "s02", "s03"}


def test_importing_again_adds_only_what_is_new(rows):
    take(write_table(rows[1:]))
    report = take(write_table(rows))
    assert (report.clips, report.known, report.sessions) == (1, len(rows) - 1, 9)
    before = hashes(Path("my-corpus"), "*.jsonl")
    assert take("table.csv").clips == 0
    assert hashes(Path("my-corpus"), "*.jsonl") == before


def test_unknown_sessions_count_as_one_and_may_be_any_of_the_known(rows):
    guest = [row for row in rows if row["speaker"] == "guest"]
    for row in [guest[0], *(row for row in rows if row["speaker"] == "morning")]:
        row["session"] = ""
    take(write_table(rows))
    assert len(voxcorpus.sessions("morning")) == 1
    assert voxcorpus.release("1", "out").manifest.not_in_every_split == {"guest": ("train",), "morning": ("train",)}


def test_a_table_as_people_save_it_gives_the_same_clips(rows):
    rows[0]["text"] = "Não é; “assim”"
    clean = read_layout(write_table(rows)).clips
    names = {
        "path": "Ficheiro",
        "speaker": "Falante",
        "session": "Sessão",
        "gender": "Sexo",
        "age": "Idade",
        "text": "Texto",
    }
    said = [row | {"gender": {"f": "Feminino", "m": "M"}[row["gender"]], "age": f"{row['age']},0"} for row in rows]
    path = write_table(
        [{names[key]: value for key, value in row.items()} for row in said], encoding="cp1252", delimiter=";"
    )
    path.write_bytes("Gravações da turma;;\r\n;;\r\n".encode("cp1252") + path.read_bytes() + b";;;;;\r\n")
    assert read_layout(path).clips == clean


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gender": "m"}, "row 4: gender: m here, but f in row 2"),
        ({"age": "old"}, "row 4: age"),
        ({"date": "03/04/2020"}, "row 4: recorded: .* does not tell the day from the month"),
        ({"path": ""}, "row 4: path: is empty"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(rows, change, message):
    rows[2] |= change
    with pytest.raises(voxcorpus.InvalidValue, match=message):
        take(write_table(rows))
    assert not Path("my-corpus").exists()


@pytest.mark.parametrize(
    ("file", "given", "message"),
    [("talk.mp3", "talk.mp3", "`collect`"), ("odo.zip", "odo.zip", "`merge`"), ("data/train/wav.scp", "data", "train")],
)
def test_what_is_not_for_import_is_told_where_it_belongs(file, given, message):
    put(__file__, file)
    with pytest.raises(voxcorpus.InvalidValue, match=message):
        read_layout(Path(given))


def test_two_names_with_one_id_are_not_taken_for_one_person(rows):
    with pytest.raises(voxcorpus.InvalidValue, match="wang-wei"):
        read_layout(write_table([rows[0] | {"speaker": "王伟"}, rows[1] | {"speaker": "王薇"}]))


def test_bad_files_are_named_and_the_rest_go_in(rows):
    Path("text.wav").write_text("not audio")
    soundfile.write("empty.wav", np.zeros(0), 16000)
    bad = [rows[0] | {"path": name} for name in ("text.wav", "empty.wav", "gone.wav")]
    stereo = rows[1] | {"path": ffmpeg("-i", rows[1]["path"], "-ac", 2, "-ar", 44100, "a.m4a")}
    report = take(write_table([rows[0], stereo, *bad, rows[2] | {"speaker": ""}]))
    assert (report.clips, len(report.skipped)) == (2, 1)
    assert [Path(line.partition(":")[0]).name for line in report.failures] == ["empty.wav", "gone.wav", "text.wav"]


def test_names_and_text_stay_text(rows):
    rows[0] |= {"speaker": "=cmd|../../x", "session": "../..", "text": '=HYPERLINK("x")'}
    take(write_table(rows[:1]))
    voxcorpus.release("1", "out", name="<script>*x*")
    assert read_rows("out/train.csv")[0]["text"] == '\'=HYPERLINK("x")'
    assert read_rows("out/speakers.csv")[0]["name"] == "'=cmd|../../x"
    assert "<script>" not in Path("out/DATASHEET.md").read_text()
    assert [len(path.parts) for path in Path("out").rglob("*.wav")] == [5]
    take("out", corpus="again")
    assert voxcorpus.clips(corpus="again")[0].text == rows[0]["text"]


def test_voxcelebs_videos_are_sessions_for_everybody(rows, formats):
    shutil.copy(
        formats / "voxceleb" / "vox1_meta.csv", put(rows[0]["path"], "vox/wav/id10001/-1zcIwhmdeo/00001.wav")[:3]
    )
    put(rows[-1]["path"], "vox/wav/id10006/-1zcIwhmdeo/00001.wav")
    assert take("vox").sessions == 1
    assert [(s.id, s.name, s.gender) for s in voxcorpus.speakers()] == [
        ("id10001", "A.J. Buckley", "m"),
        ("id10006", "Abbie Cornish", "f"),
    ]


def test_librispeech(rows):
    put(rows[0]["path"], "libri/dev/19/198/19-198-0000.flac")
    Path("libri/dev/19/198/19-198.trans.txt").write_text("19-198-0000 SOME WORDS\n")
    Path("libri/SPEAKERS.TXT").write_text(";ID  |SEX| SUBSET\n19   | F | dev | 25.19 | A Reader\n")
    (clip,) = read_layout(Path("libri/dev")).clips
    assert (clip.speaker.id, clip.speaker.gender, clip.session, clip.text) == ("19", "f", "198", "SOME WORDS")


def test_common_voice(rows):
    put(rows[0]["path"], "pt/clips/a.mp3")
    header = "client_id\tpath\tsentence\tup_votes\tage\tgender\tlocale\n"
    Path("pt/validated.tsv").write_text(f'{header}{"ab" * 64}\ta.mp3\t"Olá, disse.\t2\tthirties\tfemale_feminine\tpt\n')
    (clip,) = read_layout(Path("pt")).clips
    assert (clip.speaker.gender, clip.occasion.age, clip.session, clip.text) == ("f", 35, None, '"Olá, disse.')


def test_kaldi_segments_are_cut_and_its_commands_never_run(rows):
    Path("data").mkdir()
    files = {
        "wav.scp": f"talk flac -c -d -s {rows[0]['path']} |",
        "utt2spk": "a x\nb y",
        "segments": "a talk 0 0.5\nb talk 0.5 1.25",
    }
    for name, text in files.items():
        Path("data", name).write_text(text)
    assert take("data").sessions == 1
    assert [clip.duration for clip in voxcorpus.clips()] == [0.5, 0.75]
    Path("data/wav.scp").write_text("talk touch ran |")
    with pytest.raises(voxcorpus.InvalidValue, match="never run"):
        take("data")
    assert not Path("ran").exists()


@pytest.mark.parametrize("layout", ["release", "kaldi"])
def test_a_release_comes_back_as_it_went(imported, layout):
    voxcorpus.release("1", "release")
    voxcorpus.export("release", "kaldi", "export")
    take("release" if layout == "release" else "export/train", corpus="again")
    voxcorpus.release("1", "second", corpus="again")
    kept = ("speaker", "session", "gender", "duration", "text")
    first = read_rows("release/all.csv" if layout == "release" else "release/train.csv")
    assert [[row[key] for key in kept] for row in read_rows("second/all.csv")] == [
        [row[key] for key in kept] for row in first
    ]
    assert all(len(splits) == 1 for splits in splits_of("second").values())


@pytest.mark.parametrize(
    ("name", "speakers", "clips"),
    [
        ("librispeech", 21, 448),
        ("librispeech-impostors", 154, 208),
        ("commonvoice-sessions", 53, 991),
        ("commonvoice-age", 328, 543),
        ("speechocean762", 85, 680),
        ("portuguese", 34, 97),
    ],
)
def test_the_shared_sets_are_read_whole(shared, name, speakers, clips):
    listing = read_layout(shared / "data" / "speech" / name)
    assert (len({clip.speaker.id for clip in listing.clips}), len(listing.clips)) == (speakers, clips)


def test_a_meeting_gives_each_speakers_solo_turns_in_one_shared_session(shared):
    report = take(shared / "data" / "speech" / "ami")
    assert not report.failures
    assert len(voxcorpus.sessions()) > report.sessions
