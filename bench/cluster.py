"""Time pressmark-mpi beside one process, and print the tables of doc/mpi.md.

FOLDER is one that bench/prepare has filled. All ranks run on this machine.
"""

import argparse
import random
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from make_queries import Drawer

BATCH_COPIES = 50
RANK_COUNTS = (2, 4, 8, 16)
PROJECTED_HOSTS = 64


class Bench:
    def __init__(self, build: Path, folder: Path, corpus: Path) -> None:
        self.build = build
        self.corpus = corpus
        self.scratch = folder / "scratch"
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()
        self.queries = self.scratch / "queries"
        drawn = [query.ours for query in Drawer(corpus, 1).main_queries(400) if query.task == "top"] * BATCH_COPIES
        self.queries.write_text("".join(f"{number}\t{text}\n" for number, text in enumerate(drawn)))
        self.query_count = len(drawn)

    def run(self, ranks: int, task: str) -> tuple[float, str]:
        """Without ranks, it is one process of two threads. Returns the seconds and the messages."""
        library = self.scratch / str(ranks)
        launcher = "mpirun --allow-run-as-root --oversubscribe --bind-to none -x PRESSMARK_MPI_COSTS=1 -np"
        program = [*launcher.split(), ranks, self.build / "pressmark-mpi"] if ranks else [self.build / "pressmark"]
        tasks: dict[str, list[object]] = {
            "start": ["--version"],
            "load": ["load", library, self.corpus],
            "batch": ["search", library, "--queries", self.queries, "--format", "trec"],
        }
        if task == "load":
            shutil.rmtree(library, ignore_errors=True)
        command = [str(word) for word in [*program, *tasks[task], "--threads", 1 if ranks else 2]]
        began = time.perf_counter()
        ran = subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        return time.perf_counter() - began, ran.stderr

    def compare(self, runs: int) -> None:
        print("\n| Seconds | One process | Two ranks | Ratio | Ratio without mpirun's start |\n|---|---|---|---|---|")
        start = statistics.median(self.run(2, "start")[0] for _ in range(runs))
        for task, name in (("load", "Load"), ("batch", f"Batch of {self.query_count:,} queries")):
            times: dict[int, list[float]] = {0: [], 2: []}
            for _ in range(runs):
                for ranks in random.sample(list(times), 2):
                    times[ranks].append(self.run(ranks, task)[0])
            alone, spread = (statistics.median(each) for each in times.values())
            print(f"| {name} | {alone:.2f} | {spread:.2f} | {spread / alone:.2f} | {(spread - start) / alone:.2f} |")
        print(f"\nmpirun takes {start:.2f} s to start and end two ranks.")

    def costs(self, ranks: int, task: str) -> tuple[int, list[float]]:
        """The bytes that were sent, and each rank's seconds of CPU."""
        lines = re.findall(r"rank (\d+): (\d+) bytes sent, ([\d.]+) s", self.run(ranks, task)[1])
        lines.sort(key=lambda line: int(line[0]))
        return sum(int(line[1]) for line in lines), [float(line[2]) for line in lines]

    def scale(self) -> None:
        print("\n| Ranks | Bytes sent | Load: busiest | Rank 0's share | Batch: busiest | Rank 0's share |")
        print("|---" * 6 + "|")
        busiest: dict[str, list[float]] = {"load": [], "batch": []}
        for ranks in RANK_COUNTS:
            cells = []
            for task, kept in busiest.items():
                sent, seconds = self.costs(ranks, task)
                if task == "load":
                    cells.append(f"{sent / (self.corpus.stat().st_size * (ranks - 1) / ranks):.2f} x")
                kept.append(max(seconds))
                cells += [f"{max(seconds):.2f} s", f"{seconds[0] / sum(seconds):.1%}"]
            print(f"| {ranks} | {' | '.join(cells)} |")
        for task, kept in busiest.items():
            divided, fixed = statistics.linear_regression([1 / ranks for ranks in RANK_COUNTS], kept)
            print(f"\nA projection for the {task}: {fixed:.2f} s + {divided:.2f} s / ranks, or ", end="")
            print(f"{fixed + divided / PROJECTED_HOSTS:.2f} s on {PROJECTED_HOSTS} hosts.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--corpus", type=Path, help="other JSON Lines, with id, title and text")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    bench = Bench(arguments.build.resolve(), folder, arguments.corpus or folder / "corpus.jsonl")
    bench.compare(arguments.runs)
    bench.scale()
    shutil.rmtree(bench.scratch)


if __name__ == "__main__":
    main()
