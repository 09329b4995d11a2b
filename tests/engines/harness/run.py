"""A command in the background, and its events."""

import json
import os
import shlex
import signal
import subprocess

from .basics import PATIENCE, poll

EVENTS = "<events>"  # In a command, a placeholder for the events file that its Run reads.


def matches(event, name, fields):
    """Each field is an expected value, or a predicate on the value."""
    return event["event"] == name and all(
        key in event and (wanted(event[key]) if callable(wanted) else event[key] == wanted)
        for key, wanted in fields.items()
    )


class Run:
    def __init__(self, command, folder, environment, cwd, prefix=(), stdin=None):
        folder.mkdir()
        self._folder = folder
        self.events_file = folder / "events"
        self.output_file = folder / "out"
        self._command = [str(word).replace(EVENTS, str(self.events_file)) for word in command]
        self._awaited = 0
        (folder / "in").write_text(stdin or "")
        with open(folder / "in") as given, open(self.output_file, "w") as out, open(folder / "err", "w") as err:
            self._process = subprocess.Popen(
                [*prefix, *self._command],
                stdin=given,
                stdout=out,
                stderr=err,
                env=environment,
                cwd=cwd,
                start_new_session=True,
            )
        self.pid = self._process.pid

    @property
    def output(self):
        return self.output_file.read_text(errors="replace")

    @property
    def errors(self):
        return (self._folder / "err").read_text(errors="replace")

    @property
    def running(self):
        return self._process.poll() is None

    def events(self, name=None, **fields):
        """The events so far: all, or those that match."""
        lines = self.events_file.read_text().split("\n")[:-1] if self.events_file.exists() else []
        return [event for event in map(json.loads, lines) if name is None or matches(event, name, fields)]

    def next_event(self, name, seconds, **fields):
        """The first match after the one last returned, or None if the time runs out or the command ends."""
        found = None

        def look():
            nonlocal found
            ended = not self.running
            for index, event in enumerate(self.events()):
                if index >= self._awaited and matches(event, name, fields):
                    self._awaited, found = index + 1, event
                    return True
            return ended

        poll(look, seconds)
        return found

    def expect(self, name, **fields):
        """Like `next_event`, but fails if none arrives: `run.expect("generation_ready", size=4)`."""
        return self.next_event(name, PATIENCE, **fields) or self.fail(f"no event {name} {fields}")

    def wait(self):
        """Returns the exit status, which is -N after signal N."""
        if not poll(lambda: not self.running, PATIENCE):
            self.fail("the command hangs")
        return self._process.returncode

    def finish(self, status=0):
        """Waits for this exit status, and returns the output."""
        if self.wait() != status:
            self.fail(f"the status is {self._process.returncode}, not {status}")
        return self.output

    def signal(self, number=signal.SIGKILL):
        self._process.send_signal(number)

    def close(self):
        if self.running:
            os.killpg(self.pid, signal.SIGKILL)
        self._process.wait()

    def transcript(self):
        events = "\n".join(json.dumps(event) for event in self.events() if event["event"] != "progress")
        return f"$ {shlex.join(self._command)}\n{events[-12000:]}\n{self.output[-2000:]}{self.errors[-6000:]}"

    def fail(self, problem):
        raise AssertionError(f"{problem}: {shlex.join(self._command)[:200]}")
