"""Writes the sources of the trials' library into the current folder, drawn from PRESSMARK_SEED."""

import itertools
import json
import os
import random
from pathlib import Path

draw = random.Random(int(os.environ.get("PRESSMARK_SEED", "1")))
COMMON = ["the", "honey", "bees", "dance", "dancing", "library", "whale", "white", "wasps", "garden", "river", "paper"]
WORDS = COMMON + ["".join(draw.choices("abcdefghiklmnoprstuw", k=7)) for _ in range(12000)]
WEIGHTS = list(itertools.accumulate(1 / (rank + 4) for rank in range(len(WORDS))))


def prose(count: int) -> str:
    return " ".join(draw.choices(WORDS, cum_weights=WEIGHTS, k=count))


def write_records(name: str, numbers: range) -> None:
    with open(name, "w") as out:
        for number in numbers:
            record = {
                "id": f"r{number}",
                "title": prose(4),
                "author": draw.choice(WORDS[:200]),
                "year": draw.randrange(1800, 2020),
                "class": draw.choice(["PG", "PQ", "Q"]),
                "text": prose(draw.randrange(10, 120)),
            }
            print(json.dumps(record), file=out)


def write_play(name: str, speeches: int) -> None:
    body = "".join(
        f'<speech n="{n}"><speaker>{draw.choice(COMMON)}</speaker><line>{prose(12)}</line></speech>'
        for n in range(speeches)
    )
    Path(name).write_text(f"<play><title>{prose(3)}</title><act>{body}</act></play>")


write_records("large.jsonl", range(5000))
for batch in range(3):
    write_records(f"small-{batch}.jsonl", range(5000 + 40 * batch, 5040 + 40 * batch))
write_play("play.xml", 300)
Path("classes.csv").write_text("code,name,parent\nP,Literature,\nPG,Slavic,P\nPQ,French,P\nQ,Science,\n")
