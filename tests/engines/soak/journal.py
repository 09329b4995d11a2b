"""The job's history so far, from its events and from the lines that its members print."""

import json
import os
import time
from typing import NamedTuple


class Snapshot(NamedTuple):
    """The state that a member has as its group `begins`, `commits` or `ends`."""

    when: str
    pid: int
    generation: int
    commit: int
    digest: int


class Tail:
    def __init__(self, path):
        self._path = path
        self._offset = 0

    def new_lines(self):
        if not self._path.exists() or os.stat(self._path).st_size == self._offset:
            return []
        with open(self._path, "rb") as file:
            file.seek(self._offset)
            text = file.read()
        whole = text[: text.rfind(b"\n") + 1]
        self._offset += len(whole)
        return whole.decode().splitlines()


class Source:
    """What one host's command has written. It has events and output only while it drives."""

    def __init__(self, name, run):
        self.name, self.run = name, run
        self.events, self.output = Tail(run.events_file), Tail(run.output_file)
        self.epoch = 0


class Journal:
    def __init__(self):
        self._sources = []
        self.epoch, self.driver = 0, None  # The latest driver's, and the name of its host.
        self.events, self.snapshots, self.answers = [], [], []
        self.joined = set()  # The names of the hosts that are connected to the driver.
        self.group = None  # The `generation_ready` of the running group, if there is one.
        self.commits = self.commits_of_group = self.formings = 0  # Counts, which a rollback does not lower.

    def follow(self, name, run):
        self._sources.append(Source(name, run))

    def read(self):
        """Reads new events and output. Returns the new events, without those of a driver that has been replaced."""
        sources, self._sources = self._sources, [each for each in self._sources if each.run.running]
        found = [(json.loads(line), source) for source in sources for line in source.events.new_lines()]
        new_events = []
        for event, source in sorted(found, key=lambda each: each[0]["time"]):
            if event["event"] == "driver_started":
                source.epoch = event["epoch"]
            if source.epoch > self.epoch:
                self.epoch, self.driver, self.group = source.epoch, source.name, None
                self.joined.clear()
            if source.epoch == self.epoch:
                self._note(event)
                new_events.append(event)
        for word, *numbers in (line.split() for source in sources for line in source.output.new_lines()):
            if word == "answer":
                self.answers.append(tuple(map(int, numbers)))
                continue
            self.snapshots.append(held := Snapshot(word, *map(int, numbers)))
            if word == "commits":
                self.commits += 1
                self.commits_of_group += bool(self.group) and self.group["generation"] == held.generation
        return new_events

    def add(self, name, **fields):
        """Records an event of the test itself, such as a fault."""
        self.events.append({"time": time.time(), "event": name, **fields})

    def named(self, *names):
        return sorted((event for event in self.events if event["event"] in names), key=lambda event: event["time"])

    def timeline(self):
        return [json.dumps(event) for event in sorted(self.events, key=lambda event: event["time"])]

    def _note(self, event):
        self.events.append(event)
        match event["event"]:
            case "host_joined":
                self.joined.add(event["host"])
            case "host_left":
                self.joined.discard(event["host"])
            case "generation_ready":
                self.group, self.commits_of_group = event, 0
            case "generation_revoked":
                self.group = None
            case "generation_forming":
                self.group = None
                self.formings += 1
