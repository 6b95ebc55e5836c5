"""Time loading beside the peers, and print the tables of doc/performance.md.

FOLDER is one that bench/prepare has filled. The contenders take turns, so that a noisy minute costs all alike,
and in a new order each time, since a run is faster on memory that the one before has just freed.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

MB = 1e6
THREADS = len(os.sched_getaffinity(0))
JAVA_OPTIONS = [
    "--add-modules=jdk.incubator.vector",
    "--enable-native-access=ALL-UNNAMED",
    "-XX:+UseParallelGC",
    "-XX:+UseTransparentHugePages",
    "-Xms1g",
]


@dataclass
class Contender:
    name: str
    command: list[str]  # OUT stands for the library, which does not exist yet
    copies: int = 1  # run at once
    seconds: list[float] = field(default_factory=list)
    size: int = 0
    peak: int = 0
    report: dict[str, float] = field(default_factory=dict)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def start(self, scratch: Path) -> list[subprocess.Popen[bytes]]:
        return [
            subprocess.Popen(
                [str(scratch / str(copy)) if word == "OUT" else word for word in self.command],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            for copy in range(self.copies)
        ]

    def run(self, scratch: Path, watches_memory: bool = False) -> None:
        empty(scratch)
        began = time.perf_counter()
        processes = self.start(scratch)
        if watches_memory:
            self.watch(processes[0])
        outputs = [process.communicate()[0] for process in processes]
        elapsed = time.perf_counter() - began
        if any(process.returncode for process in processes):
            sys.exit(f"{self.name} failed: {' '.join(self.command)}")
        self.report = json.loads(outputs[0])
        self.seconds.append(self.report["seconds"] if "feeding_seconds" in self.report else elapsed)
        self.size = sum(path.stat().st_size for path in scratch.rglob("*") if path.is_file()) // self.copies

    def watch(self, process: subprocess.Popen[bytes]) -> None:
        """Notes the most bytes resident that are not mapped files. That costs a little time."""
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("RssAnon:"):
                    self.peak = max(self.peak, int(line.split()[1]) * 1024)
            time.sleep(0.01)


def empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    os.sync()


def pressmark(program: Path, corpus: Path, name: str, *options: str) -> Contender:
    return Contender(name, [str(program), "load", "OUT", str(corpus), "--json", *options])


def java_command(folder: Path, main_class: str) -> list[str]:
    class_path = f"{folder / 'lucene.jar'}:{folder / 'classes'}"
    return [str(folder / "tools/bin/java"), *JAVA_OPTIONS, "-cp", class_path, main_class]


def peers(folder: Path, corpus: Path) -> list[Contender]:
    tools = folder / "tools" / "bin"
    operands = ["OUT", str(corpus), str(THREADS)]
    return [
        Contender("SQLite FTS5", [str(folder / "fts5_load"), *operands[:2]]),
        Contender("Tantivy", [str(tools / "python"), str(Path(__file__).with_name("tantivy_load.py")), *operands]),
        Contender("Lucene", [*java_command(folder, "LuceneLoad"), *operands]),
    ]


def print_times(contenders: list[Contender], corpus: Path) -> None:
    size = corpus.stat().st_size / MB
    print(f"{size:.0f} MB, {contenders[0].report['added']:,} records, {THREADS} CPUs\n")
    print("| Engine | Seconds (least to most) | MB/s | Time, against the first | Size, MB |\n|---|---|---|---|---|")
    for c in contenders:
        name = f"{c.name} {c.report.get('version', '')}".strip()
        print(
            f"| {name} | {c.median:.2f} ({min(c.seconds):.2f} to {max(c.seconds):.2f}) "
            f"| {c.copies * size / c.median:.0f} | {c.median / contenders[0].median:.2f} x | {c.size / MB:.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pressmark", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--corpus", type=Path, help="other JSON Lines, with id, title and text")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    corpus = arguments.corpus or folder / "corpus.jsonl"
    program = arguments.pressmark.resolve()
    scratch = folder / "scratch"

    unstemmed = ("--language", "none")
    plain = pressmark(program, corpus, "Pressmark, `--language none`", *unstemmed)
    default = pressmark(program, corpus, "Pressmark, default options")
    alone = pressmark(program, corpus, "Pressmark, one thread", *unstemmed, "--threads", "1")
    apart = Contender(f"Pressmark, {THREADS} one-thread loads at once", alone.command, THREADS)
    fts5, tantivy, lucene = peers(folder, corpus)
    contenders = [plain, default, fts5, tantivy, lucene, alone, apart]
    corpus.read_bytes()  # into the page cache
    for turn in range(arguments.runs):
        print(f"run {turn + 1} of {arguments.runs}", file=sys.stderr)
        for contender in random.Random(turn).sample(contenders, len(contenders)):
            contender.run(scratch)
    if len({contender.report["added"] for contender in contenders}) > 1:
        sys.exit("the engines did not load the same number of records")

    print_times(contenders, corpus)
    gain = alone.median / plain.median
    possible = THREADS * alone.median / apart.median
    print(f"\nFeeding Tantivy took Python {tantivy.report['feeding_seconds']:.2f} s, which is not counted.")
    print(f"Stemming: {default.median / plain.median:.2f} x the time, {default.size / plain.size:.2f} x the size.")
    print(f"Size: {plain.size / lucene.size:.2f} x Lucene's.")
    print(f"{THREADS} threads gain {gain:.2f} x; independent loads gain {possible:.2f} x: {gain / possible:.0%}.")
    default.run(scratch, watches_memory=True)
    print(f"Peak memory with default options: {default.peak / THREADS / MB:.0f} MB a thread.")
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
