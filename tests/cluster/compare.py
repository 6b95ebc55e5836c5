"""Takes a library on one host and one on several ranks through the same random history, and compares
all that they print. Usage: compare.py RANKS DISTRIBUTION STEPS SEED LAUNCHER..."""

import json
import os
import random
import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path

RANKS, DISTRIBUTION, STEPS, SEED, *LAUNCHER = sys.argv[1:]
PROGRAM = os.environ["PRESSMARK"]
random.seed(SEED)

VOCABULARY = """bee bees wasp whale white sea ship garden roof honey hive library catalogue shelf the of and
reading reader margin press mark łódź gödel 取经 comet orbit tide harbour lantern"""
WORDS = VOCABULARY.split()
FILES = Path("files")
rows = {}  # by file


def text(least=3, most=40):
    count = random.randint(least, most)
    rare = [f"w{random.randrange(400)}" for _ in range(count // 6)]
    return " ".join(random.choices(WORDS, range(len(WORDS), 0, -1), k=count) + rare)


def row(with_id=True):
    made = {"title": text(1, 4), "text": text(), "pages": random.randint(1, 500)}
    if with_id:
        made["id"] = f"r{random.randrange(900)}"
    if random.random() < 0.9:
        made["year"] = random.randint(1900, 2000)
    if random.random() < 0.7:
        made["class"] = random.choice(["A", "A1", "B", "Z9"])
    if random.random() < 0.01:
        made["rarity"] = [text(1, 1), text(1, 1)]
    made["subject"] = random.sample(WORDS, random.randint(0, 3))
    return made


def write_rows(name):
    lines = [json.dumps(each, ensure_ascii=False) + "\n" for each in rows[name]]
    if name.endswith(".zip"):
        with zipfile.ZipFile(FILES / name, "w") as archive:
            archive.writestr("one.jsonl", "".join(lines[:20]))
            archive.writestr("two.jsonl", "".join(lines[20:]))
    else:
        (FILES / name).write_text("".join(lines) + "{broken\n" * (random.random() < 0.15))


def write_document(name):
    parts = (f"<act><line who='{text(1, 1)}'>{text(2, 8)}</line></act>" for _ in range(5))
    (FILES / name).write_text(f"<play>{''.join(parts)}</play>" if ".xml" in name else text())


def change_files():
    for name in random.sample(sorted(rows), 2):
        for _ in range(random.randint(1, 8)):
            at = random.randrange(len(rows[name]))
            rows[name][at] = random.choice(
                [row("bare" not in name), {**rows[name][at], "year": random.randint(1900, 2000)}]
            )
        write_rows(name)
    documents = sorted(path for path in FILES.iterdir() if path.name not in rows)
    first, second, third = random.sample(documents, 3)
    first.rename(FILES / f"{random.randrange(10**6)}{first.suffix}")
    write_document(second.name)
    third.unlink()
    write_document(f"{random.randrange(10**6)}{third.suffix}")


def printed(command, arguments, library, given):
    arguments = [library if each == "LIB" else each for each in arguments]
    ran = subprocess.run(command + arguments, input=given, capture_output=True, text=True)
    out, err = (
        re.sub(r'\d{4}-\d\d-\d\dT[\d:]+Z|"seconds":[\d.]+| in [\d.]+ s.*|[\d.]+ [kM]?B\b', "", each)
        for each in (ran.stdout, ran.stderr)
    )
    return f"status {ran.returncode}\n{out}{err}".replace(library, "LIB")


def both(*arguments, given=""):
    expected = printed([PROGRAM], arguments, "lib-one", given)
    found = printed([*LAUNCHER, "-np", RANKS, PROGRAM + "-mpi"], arguments, "lib-many", given)
    for line, other in zip([*expected.splitlines(), "the end"], [*found.splitlines(), "the end"], strict=False):
        if line != other:
            sys.exit(f"FAIL with seed {SEED}: {arguments}\nexpected: {line}\n   found: {other}\n{found[-300:]}")
    assert not expected.startswith(("status 2", "status -")), expected
    return expected


def load(*options):
    time.sleep(0.03)  # a file that has only just changed is read again
    both("load", "LIB", str(FILES), "--json", *options)


def some_ids(count):
    listed = printed([PROGRAM], ["search", "LIB", "id:*", "-n0", "--format", "ids"], "lib-one", "")
    return [*random.sample(listed.splitlines()[1:], count), "nobody"]


def word():
    return random.choice([*WORDS, f"w{random.randrange(400)}"])


def query():
    return random.choice(
        [
            f"{word()} {word()} {word()}",
            f"{word()} AND {word()}",
            f'"{word()} {word()}" -{word()}',
            f"{word()[:3]}* title:{word()}",
            f"{word()}x~ year:1920..1970",
            f"rarity:{word()} OR nosuch:{word()}",
            f"class:A {word()}",
            "harbuor lantren",
            "(" * 70 + word(),
        ]
    )


def batch(*options):
    lines = "".join(f"q{number}\t{query()}\n" for number in range(25))
    both("search", "LIB", "--queries", "-", *options, given=lines + "no tab\n")


def prompt(command, lines, *options):
    both(command, "LIB", *options, given="".join(line + "\n" for line in lines) + "quit\nbee\n")


def edit_many():
    edits = [{"id": each, "year": random.randint(1900, 2000)} for each in some_ids(60)]
    both("edit", "LIB", "--from", "-", given="".join(json.dumps(each) + "\n" for each in edits))


CHANGES = [
    lambda: (change_files(), load()),
    lambda: (change_files(), load("--prune")),
    lambda: (change_files(), load("--replace")),
    lambda: (change_files(), load("--force", "--class", "B")),
    lambda: both("load", "LIB", "-", given="".join(json.dumps(row()) + "\n" for _ in range(50))),
    edit_many,
    lambda: both("edit", "LIB", some_ids(1)[0], "year=1901", "shelf=B12"),
    lambda: both("delete", "LIB", *some_ids(20)),
    lambda: both("delete", "LIB", "--query", f"w{random.randrange(400)}"),
    lambda: both("class", "add", "LIB", "A1", "--parent", "A", "--name", text(1, 2)),
]
QUESTIONS = [
    lambda: batch("--format", "trec", "-n", "15"),
    lambda: batch("--format", "jsonl", "--offset", "3", "--facet", "subject", "--facet", "class"),
    lambda: batch("--format", "csv", "--sort", random.choice(["year", "-year", "title"])),
    lambda: batch("--format", "trec", "--expand"),
    lambda: batch("--count"),
    lambda: prompt("search", [query() for _ in range(12)]),
    lambda: prompt("locate", [*random.sample(WORDS, 3), "white whale", "zebra"], "--all", "-n9"),
    lambda: prompt("xml", ["bee sea", "line:whale", "no:bee", "who:bees wasp"], "--offset", "1"),
    lambda: both("xml", "LIB", "--values", "line", "--element", "--format", "jsonl"),
    lambda: both("words", "LIB"),
    lambda: both("get", "LIB", *some_ids(5)),
    lambda: both("class", "list", "LIB"),
    lambda: both("export", "LIB", "bee", "--format", random.choice(["csv", "bibtex"])),
]


def main():
    FILES.mkdir()
    for name in ["a.jsonl", "b.jsonl", "c.jsonl", "bare.jsonl", "bare.zip"]:
        rows[name] = [row("bare" not in name) for _ in range(120)]
        write_rows(name)
    for number in range(12):
        write_document(f"{number}.{['txt', 'xml'][number % 2]}")
    load("--distribute", DISTRIBUTION, "--partitions", "8")
    both("class", "add", "LIB", "A")
    changes = random.sample(CHANGES, len(CHANGES))
    questions = random.sample(QUESTIONS, len(QUESTIONS))
    for step in range(int(STEPS)):
        changes[step % len(changes)]()
        questions[step % len(questions)]()
    load()
    assert both("export", "LIB").count("\n") > 400
    assert both("check", "LIB").startswith("status 0\nok")


main()
