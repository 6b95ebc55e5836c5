"""Load at many times the usual size, and in extreme shapes, and print the tables of doc/performance.md.

FOLDER is one that bench/prepare has filled. The largest part needs 45 GB there, for a few minutes.
"""

import argparse
import json
import re
import shutil
import string
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import search
from load import MB, Contender, empty
from make_queries import Drawer

GB = 1e9
BLANKS = b"\x01\x02"  # JSON has neither
WORD = re.compile(rb"(?<![\\\w])[a-z]{4,}\b")


class Bench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build = build
        self.folder = folder
        self.corpus = folder / "corpus.jsonl"
        self.inputs = folder / "scale"
        self.scratch = folder / "scratch"
        self.library = self.scratch / "0"

    def copies(self, size: float) -> Iterator[bytes]:
        """Each has ids of its own, and its own spelling of every word that the corpus has only once."""
        text = self.corpus.read_bytes()
        counts = Counter(WORD.findall(text))
        blank = WORD.sub(lambda word: word[0] + BLANKS * (counts[word[0]] == 1), text)
        blank = blank.replace(b'{"id": "', b'{"id": "' + BLANKS)
        endings = product(string.ascii_lowercase.encode(), repeat=2)
        for _ in range(round(size / len(blank))):
            yield blank.translate(bytes.maketrans(BLANKS, bytes(next(endings))))

    def load(self, name: str, *arguments: object) -> None:
        command = [self.build / "pressmark", "load", "OUT", "--json", *arguments]
        contender = Contender(name, list(map(str, command)))
        contender.run(self.scratch, watches_memory=True)
        info = json.loads(subprocess.check_output([self.build / "pressmark", "info", self.library, "--json"]))
        segments = sum(partition["segments"] for partition in info["partitions"])
        print(
            f"| {name} | {info['records']:,} | {contender.median:.1f} "
            f"| {contender.report['bytes'] / MB / contender.median:.0f} | {contender.peak / MB:,.0f} "
            f"| {contender.size / MB:,.0f} | {segments} |",
            flush=True,
        )

    def sizes(self) -> None:
        for number, copy in enumerate(self.copies(20 * GB)):
            (self.inputs / f"{number:03}.jsonl").write_bytes(copy)
        files = sorted(self.inputs.iterdir())
        self.load("2 GB, `--memory 2G`", "--memory", "2G", *files[: len(files) // 10])
        self.load("20 GB, `--memory 2G`", "--memory", "2G", *files)

    def tiny_files(self) -> None:
        for number in range(1_000_000):
            folder = self.inputs / f"{number // 1000:03}"
            if number % 1000 == 0:
                folder.mkdir()
            (folder / f"{number}.txt").write_text(f"Note {number} of the ledger, on shelf s{number % 97}.\n")
        self.load("A million tiny files", self.inputs)

    def one_record(self) -> None:
        with (self.inputs / "one.txt").open("wb") as out:
            for copy in self.copies(600 * MB):
                out.write(b"\n".join(json.loads(line)["text"].encode() for line in copy.splitlines()))
            out.truncate(int(500 * MB))
        self.load("One record of 500 MB", "--format", "text", self.inputs)

    def commits(self) -> None:
        empty(self.scratch)
        tenths = self.numbers_of("time_commits", 10_000)
        size = sum(path.stat().st_size for path in self.library.rglob("*"))
        print(f"\n10,000 commits of one record take {sum(tenths):.1f} s: {tenths[0]:.1f} ms each at first, ", end="")
        print(f"and {tenths[-1]:.1f} ms at the end. They leave {size / MB:.1f} MB.")

    def numbers_of(self, program: str, operand: object) -> list[float]:
        command = [str(word) for word in (self.build / "bench" / program, self.library, operand)]
        return [float(word) for word in subprocess.check_output(command).split()]

    def two_gigabytes(self) -> None:
        large = self.inputs / "large.jsonl"
        with large.open("wb") as out:
            out.writelines(self.copies(2 * GB))
        for corpus in (self.corpus, large):
            empty(self.scratch)
            cpu, outside, cutting = self.numbers_of("time_serial", corpus)
            print(f"\nLoading {corpus.stat().st_size / MB:,.0f} MB takes {cpu:.1f} s of CPU; ", end="")
            print(
                f"{outside:.3f} s outside the team and {cutting:.3f} s of cutting are {(outside + cutting) / cpu:.1%}."
            )
        queries = search.Bench(self.build, self.folder, turns=5)
        drawn = list(Drawer(self.corpus, 1).main_queries(100))
        queries.compare(large, drawn, [queries.load(large, "none")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", help="the names of some parts")
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.folder.resolve())
    parts: list[Callable[[], None]] = [bench.sizes, bench.tiny_files, bench.one_record]
    print("| Load | Records | Seconds | MB/s | Peak memory, MB | Size, MB | Segments |\n" + "|---" * 7 + "|")
    for part in [*parts, bench.commits, bench.two_gigabytes]:
        if not arguments.only or part.__name__ in arguments.only:
            empty(bench.inputs)
            part()
    shutil.rmtree(bench.inputs)
    shutil.rmtree(bench.scratch)


if __name__ == "__main__":
    main()
