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


class Journal:
    def __init__(self, run):
        self._events, self._output = Tail(run.events_file), Tail(run.output_file)
        self.events, self.snapshots, self.answers = [], [], []
        self.joined = set()  # The names of the hosts that are connected to the driver.
        self.group = None  # The `generation_ready` of the running group, if there is one.
        self.commits = self.commits_of_group = self.formings = 0  # Counts, which a rollback does not lower.

    def read(self):
        """Reads new events and output. Returns the new events."""
        new_events = [json.loads(line) for line in self._events.new_lines()]
        for event in new_events:
            self._note(event)
        for word, *numbers in map(str.split, self._output.new_lines()):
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
        if event.get("host") == "localhost":
            event["host"] = "head"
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
