"""Kills commands that change a library, and compares what is left with a model: kills.py KILLS.

A kill counts only if the command had taken the writer's lock, or had begun to create the library, and had not ended.
PRESSMARK_SEED decides the commands and their input; where a kill lands also depends on the machine.
"""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

PROGRAM = os.environ["PRESSMARK"]
SEED = int(os.environ.get("PRESSMARK_SEED", "1"))
LIBRARY = Path("lib")
SOURCES = [f"source{number}.jsonl" for number in range(6)]
CODES = [f"k{number}" for number in range(8)]
WORDS = [f"w{number}" for number in range(300)]
DISTRIBUTIONS = ["hash:id", "range:year", "hilbert:year,pages"]
HANG_SECONDS = 120
chance = random.Random(SEED)


@dataclass(frozen=True)
class Model:
    loaded: dict = field(default_factory=dict)  # by id, as its source gave it
    shelves: dict = field(default_factory=dict)  # edits, by id
    deleted: frozenset = frozenset()
    parents: dict = field(default_factory=dict)  # of the classes, by code
    removed: frozenset = frozenset()
    placement: tuple = ("hash:id", 2)

    def visible(self) -> tuple:
        edits = {key: {"shelf": shelf} for key, shelf in self.shelves.items()}
        records = {key: record | edits.get(key, {}) for key, record in self.loaded.items() if key not in self.deleted}
        return (records, self.parents, self.placement if records or self.parents else None)

    def some_ids(self, most: int) -> list[str]:
        live = sorted(self.loaded.keys() - self.deleted)
        return chance.sample(live, min(len(live), chance.choice([1, most])))


# Each of the next few prepares a command's input, and returns its arguments and the model that it leads to.
Command = tuple[list, Model]


def load(model: Model) -> Command:
    """A source has the same ids each time, so one that is half in shows as a mixture of editions."""
    names = chance.sample(SOURCES, chance.randint(1, 3))
    loaded = dict(model.loaded)
    for name in names:
        place = SOURCES.index(name)
        edition = chance.getrandbits(32)
        records = [
            {
                "id": f"r{place}-{number}",
                "year": chance.randint(1900, 2000),
                "pages": chance.randint(1, 500),
                "text": f"edition{edition} " + " ".join(chance.choices(WORDS, k=8)),
            }
            for number in range(5 * 3**place)
        ]
        Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
        loaded |= {record["id"]: record for record in records}
    return ["load", LIBRARY, *names, "--memory", chance.choice(["8M", "64M"])], replace(model, loaded=loaded)


def create(model: Model) -> Command:
    arguments, created = load(model)
    return [*arguments, "--partitions", "2"], created


def edit(model: Model) -> Command:
    shelves = {key: f"s{chance.getrandbits(32)}" for key in model.some_ids(200)}
    Path("edits.csv").write_text("id,shelf\n" + "".join(f"{key},{shelf}\n" for key, shelf in shelves.items()))
    return ["edit", LIBRARY, "--from", "edits.csv"], replace(model, shelves=model.shelves | shelves)


def delete(model: Model) -> Command:
    ids = model.some_ids(len(model.loaded.keys() - model.deleted) // 4 + 1)
    return ["delete", LIBRARY, *ids], replace(model, deleted=model.deleted | set(ids))


def classes(model: Model) -> Command:
    """A class goes only under one with a lower code, which keeps the tree free of cycles."""
    code = chance.choice([code for code in CODES if code not in model.removed])
    parent = chance.choice([None, *(other for other in model.parents if other < code)])
    if code in model.parents and not parent and len(model.removed) < len(CODES) // 2:
        rest = {child: model.parents[code] if above == code else above for child, above in model.parents.items()}
        del rest[code]
        return ["class", "remove", LIBRARY, code], replace(model, parents=rest, removed=model.removed | {code})
    parent = parent or model.parents.get(code)
    verb = "move" if code in model.parents and parent else "add"
    arguments = ["class", verb, LIBRARY, code, *(["--parent", parent] if parent else [])]
    return arguments, replace(model, parents=model.parents | {code: parent})


def merge(model: Model) -> Command:
    return ["optimize", LIBRARY], model


def rebalance(model: Model) -> Command:
    how, count = chance.choice(DISTRIBUTIONS), chance.randint(1, 5)
    arguments = ["rebalance", LIBRARY, "--distribute", how, "--partitions", str(count)]
    return arguments, replace(model, placement=(how, count))


def ask(*arguments: str | Path) -> str:
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=HANG_SECONDS, check=False)
    if done.returncode != 0:
        raise LookupError(f"{arguments[0]}: {done.stderr}")
    return done.stdout


def observe(may_be_missing: bool) -> tuple[int, tuple]:
    """Returns the number of the commit, and what Model.visible() should."""
    try:
        info = json.loads(ask("info", LIBRARY, "--json"))
    except LookupError as error:
        if may_be_missing and re.search("nothing has been loaded yet|not a Pressmark library", str(error)):
            return 0, Model().visible()
        raise
    ask("check", LIBRARY)
    records = {}
    for line in ask("export", LIBRARY).splitlines():
        record = json.loads(line)
        del record["source_file"], record["loaded_at"]
        assert records.setdefault(record["id"], record) is record, f"{record['id']} is there twice"
    word = chance.choice(WORDS)
    having = sorted(key for key, record in records.items() if word in record["text"].split())
    assert sorted(ask("search", LIBRARY, word, "-n", "0", "--format", "ids").split()) == having, f"{word} is misplaced"
    tree = map(json.loads, ask("class", "list", LIBRARY, "--json").splitlines())
    parents = {entry["code"]: entry["parent"] for entry in tree}
    placement = (info["distribute"], len(info["partitions"]))
    return info["commit"], (records, parents, placement if records or parents else None)


def has_begun(process: subprocess.Popen, creates: bool) -> bool:
    if creates:
        return LIBRARY.exists()
    lock = LIBRARY / "writer.lock"
    return lock.exists() and lock.read_bytes().startswith(b"process %d " % process.pid)


def run(arguments: list, delay: float | None) -> float | None:
    """Kills the command so long after its work begins. Returns the time of that work, or None if it was killed."""
    creates = not LIBRARY.exists()
    with subprocess.Popen([PROGRAM, *arguments], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not has_begun(process, creates):
            time.sleep(0.0001)
        start = time.monotonic()
        if delay is not None:
            time.sleep(delay)
            process.kill()
        try:
            messages = process.communicate(timeout=HANG_SECONDS)[1]
        finally:
            process.kill()
    if delay is not None and process.returncode == -signal.SIGKILL:
        return None
    assert process.returncode == 0, f"{arguments} ended with {process.returncode}: {messages}"
    return time.monotonic() - start


class Trial:
    def __init__(self) -> None:
        self.model = Model()
        self.commit = 0
        self.seconds = {}  # that each kind of command last took
        self.outcomes = defaultdict(Counter)

    def kills(self) -> int:
        return sum(counts["old"] + counts["new"] for counts in self.outcomes.values())

    def choose_kind(self) -> Callable[[Model], Command]:
        is_spent = not self.model.some_ids(1) or not self.outcomes["create"]["old"] or chance.random() < 0.03
        if self.commit > 0 and is_spent:
            self.model, self.commit = Model(), 0
            shutil.rmtree(LIBRARY)
        return chance.choice([load, load, edit, delete, classes, merge, rebalance]) if self.commit > 0 else create

    def step(self) -> None:
        kind = self.choose_kind()
        arguments, changed = kind(self.model)
        is_spared = kind not in self.seconds or chance.random() < 0.15
        seconds = run(arguments, None if is_spared else chance.uniform(0, self.seconds[kind]))
        if seconds is not None:
            self.seconds[kind] = seconds
        commit, seen = observe(may_be_missing=kind is create and seconds is None)
        is_new = seconds is not None or commit > self.commit
        self.outcomes[kind.__name__]["ended" if seconds is not None else "new" if is_new else "old"] += 1
        self.model, self.commit = changed if is_new else self.model, commit
        assert seen == self.model.visible(), f"after {arguments}, the library is not as the model is"


def main() -> None:
    print(f"PRESSMARK_SEED={SEED}", flush=True)
    trial = Trial()
    while trial.kills() < int(sys.argv[1]):
        trial.step()
    for name, counts in sorted(trial.outcomes.items()):
        print(
            f"{name}: {counts['old']} kills left the old state, {counts['new']} the new; {counts['ended']} ended first"
        )


main()
