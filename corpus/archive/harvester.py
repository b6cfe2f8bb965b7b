"""The steps of growing the corpus from names on screen, for a flow to put in order."""

from collections import defaultdict
from collections.abc import Sequence

from annotations.banners import banners_in
from annotations.names import Directory
from annotations.overlays import Reader, read_screen
from corpus.archive.indexing import update
from corpus.archive.pictures import frames_of
from corpus.archive.programmes import picture_of, read_soundtrack, screen_path, soundtrack_path, stored_screen
from corpus.archive.searching import archive_in
from corpus.archive.ties import Tie, sightings_of, weigh
from corpus.archive.tracker import Tracker
from corpus.atomic import write_text
from corpus.collector import Collector
from corpus.computed import Computed
from corpus.edits import unsaid
from corpus.ledger import Ledger
from corpus.outputs import refresh
from corpus.sources import speaker_from
from corpus.voices import voice_id
from schemas.archive import Arrival, Harvested, HeardTurn, Screen
from schemas.config import Tracking
from schemas.decisions import SpeakerEdit
from schemas.errors import InvalidValue, UnreadableFile
from schemas.intake import Appearance, Intake, Sighting
from schemas.request import Report, Request
from schemas.span import RATE
from schemas.speaker import Speaker, speaker_id


class Harvester:
    def __init__(self, tracker: Tracker, people: list[Speaker], reader: Reader) -> None:
        """The corpus's own speakers are looked for beside these `people`."""
        self.tracker, self._listed, self._reader = tracker, people, reader
        self._store, self._computed = tracker.store, Computed(tracker.store, tracker.watcher)

    def analyse(self, recording: str) -> None:
        self.tracker.analyse(recording, for_clips=True)

    def read_screen(self, recording: str) -> None:
        """What is kept is the text, so another list of people needs no second look at the picture."""
        ledger = Ledger(self._store)
        if not stored_screen(path := screen_path(self._computed, recording)):
            origin, media = ledger.recordings[recording], picture_of(ledger, recording)
            if not media or not media.is_file():
                raise UnreadableFile("its picture could not be had; run the same command again")
            with self.tracker.watcher.job(f"Reading the screen of {origin.title}") as advance:
                frames = frames_of(media, origin.samples / RATE, advance)
                screen = read_screen(frames, [turn.span for turn in self._turns(ledger, recording)], self._reader)
            write_text(path, screen.model_dump_json())

    def tie_names(self, arrivals: list[Arrival]) -> Harvested:
        """In every programme that has ever been read, since each new one is evidence on the others."""
        update(store := self._store, self.tracker.watcher, analyse=True)
        with store.lock:
            ledger = Ledger(store)
            screens = {r: s for r in ledger.programmes if (s := stored_screen(screen_path(self._computed, r)))}
            people = self._people(ledger)
            ties = self._ties(ledger, screens, Directory(people.values()))
            refused = [(tie.banner.speaker, tie.recording, tie.banner.refusal) for tie in ties if tie.banner.refusal]
            sightings = []
            for sighting in sightings_of(ties):
                if cause := self._bar(ledger, people[sighting.speaker], sighting.recording):
                    refused.append((people[sighting.speaker], sighting.recording, cause))
                else:
                    sightings.append(sighting)
            self._record(ledger, sightings, people, set(screens))
        with self.tracker.watcher.job("Cutting the clips"):
            results = refresh(self._computed)
            update(store, self.tracker.watcher)

        tied, seen = {sighting.speaker for sighting in sightings}, {tie.name for tie in ties}
        seconds = {standing.id: standing.accepted_s for standing in results.speakers}
        least_s = (ledger.config.archive or Tracking()).min_speech_s
        wanted = [person for key, person in people.items() if key in seen and not ledger.is_forgotten(person.name)]
        lines = (f"{who.name} in {ledger.recordings[key].title}: {why}" for who, key, why in refused if who in wanted)
        return Harvested(
            corpus=store.root,
            sources=tuple(arrivals),
            speakers=tuple(standing for standing in results.speakers if standing.id in tied),
            seldom=tuple(person.name for person in wanted if seconds.get(person.id, 0) < least_s),
            unseen=len(people.keys() - seen - ledger.speakers.keys()),
            refused=tuple(dict.fromkeys(lines)),
            frames_read=sum(screens[a.recording].frames_read for a in arrivals if a.recording in screens),
        )

    def collector_of(self, names: Sequence[str]) -> Collector:
        """For `collect --search`, with each name as its own query."""
        tracker, listed = self.tracker, {person.name: person for person in self._listed}
        known = {speaker.name for speaker in Ledger(self._store).speakers.values()}
        people = [speaker_from(name, {}) if name in known else listed[name] for name in names]
        requests = [Request(speaker=person, searches=(person.name,)) for person in people]
        return Collector(
            self._store, self._computed.config, requests, tracker.fetching.but(video=False), tracker.watcher
        )

    def _turns(self, ledger: Ledger, recording: str) -> tuple[HeardTurn, ...]:
        heard = read_soundtrack(soundtrack_path(self._computed, ledger, recording))
        return heard[0].turns if heard else ()

    def _people(self, ledger: Ledger) -> dict[str, Speaker]:
        """By their id in the corpus, where they are in it."""
        known = {speaker_id(speaker.name) for speaker in ledger.speakers.values()} | ledger.speakers.keys()
        new = {person.id: person for person in self._listed if person.id not in known}
        return ledger.speakers | {(key := ledger.aliases.get(i, i)): p.but(id=key) for i, p in new.items()}

    def _ties(self, ledger: Ledger, screens: dict[str, Screen], directory: Directory) -> list[Tie]:
        with archive_in(self._store, watcher=self.tracker.watcher) as archive:
            voices = archive.rows("SELECT recording, label, person FROM voices ORDER BY telephone DESC")
        persons = {label: person for _, label, person in voices}
        programmes_of: dict[str, set[str]] = defaultdict(set)
        for recording, _, person in voices:
            programmes_of[person] |= {recording} if recording in screens else set()
        ties = [
            Tie(recording, persons[voice_id(recording, banner.voice)], banner)
            for recording, screen in screens.items()
            for banner in banners_in(screen.overlays, self._turns(ledger, recording), directory)
        ]
        return weigh(ties, programmes_of)

    def _bar(self, ledger: Ledger, person: Speaker, recording: str) -> str | None:
        """Why the corpus cannot have this person from this programme."""
        if ledger.is_forgotten(person.name) or ledger.is_forgotten(person.id, recording):
            return "it was forgotten in this corpus"
        dates = {"recorded": ledger.occasion(recording).recorded, "uploaded": ledger.recordings[recording].uploaded}
        try:
            person.check_occasion(**dates, age=None, min_age=ledger.config.rules.min_age)
        except InvalidValue as error:
            return str(error)
        return None

    def _record(self, ledger: Ledger, sightings: list[Sighting], people: dict[str, Speaker], read: set[str]) -> None:
        """Only what is new; a sighting that no longer holds is replaced by an empty one."""
        current = {key: each.but(spans=(), sure=False) for key, each in ledger.sightings.items() if key[1] in read}
        current |= {(each.speaker, each.recording): each for each in sightings}
        news: list[Intake] = [each for key, each in current.items() if ledger.sightings.get(key) != each]
        for each in sightings:
            earlier, entry = ledger.sources_of(each.speaker).get(each.recording), ledger.programmes[each.recording]
            if not earlier or earlier.role == "found":
                about = {"speaker": each.speaker, "recording": each.recording, "source": entry.source, "key": entry.key}
                news.append(Appearance(**about, role="seen"))
        listed, edits = {person.id: person for person in self._listed}, []
        for key in dict.fromkeys(each.speaker for each in sightings):
            known, person = ledger.speakers.get(key), listed.get(speaker_id(people[key].name), people[key])
            fields = person.model_dump(exclude_defaults=True, exclude={"id"})
            lacking = {field: value for field, value in fields.items() if not getattr(known, field, None)}
            edits.append(SpeakerEdit(speaker=key, changes=lacking, via="collect"))
        self._store.decide(unsaid(ledger, edits))
        self._store.take_in(news)


def with_searches(harvested: Harvested, searched: Report) -> Harvested:
    fields = set(Arrival.model_fields)
    taken = [each for each in searched.sources if each.status not in ("other-language", "beyond-quota")]
    speakers = {standing.id: standing for standing in (*harvested.speakers, *searched.speakers)}
    return harvested.but(
        sources=(*harvested.sources, *(Arrival(**each.model_dump(include=fields)) for each in taken)),
        speakers=tuple(speakers.values()),
    )
