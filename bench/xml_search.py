"""Time XML loading and search beside BaseX, and print the tables of doc/xml.md.

FOLDER is one that bench/prepare has filled. The large file is copies of the ACL Anthology under one root.
"""

import argparse
import re
import shutil
import statistics
import subprocess
from pathlib import Path

from load import MB, THREADS, Contender, empty
from search import Engine
from xml_sets import draw_queries, files_of, parse, unpack_sets

LARGE = "large"


def write_large(path: Path, anthology: Path) -> None:
    once = b"".join(re.sub(rb"<\?xml.*?\?>", b"", file.read_bytes()) for file in files_of(anthology))
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as out:
        out.writelines([b"<anthology>", *[once] * (2**30 // len(once) + 1), b"</anthology>"])


class Comparison:
    def __init__(self, build: Path, folder: Path, source: Path) -> None:
        self.build, self.source = build, source
        self.ours, self.theirs = folder / "xml" / "ours", folder / "xml" / "theirs"
        self.size = sum(path.stat().st_size for path in files_of(source))
        peer = Path(__file__).with_name("basex") / "BaseXPeer.java"
        options = ["-XX:+UseParallelGC", "-Xmx12g", f"-Dorg.basex.DBPATH={self.theirs}", f"-Dorg.basex.path={folder}/"]
        self.basex = [str(folder / "tools/bin/java"), *options, "-cp", "/usr/share/java/basex.jar", str(peer)]

    def loader(self, *options: str, copies: int = 1) -> Contender:
        sources = map(str, files_of(self.source))
        command = [str(self.build / "pressmark"), "load", "OUT", *sources, "--json", "--language", "none", *options]
        return Contender("Pressmark", command, copies)

    def loads(self, runs: int) -> str:
        ours, theirs = self.loader(), []
        for _ in range(runs):
            empty(self.theirs)
            reads_dtd = str(self.source.name == "xml-dblp")  # no other needs one
            theirs.append(float(subprocess.check_output([*self.basex, "load", str(self.source), reads_dtd])))
        for _ in range(3):
            ours.run(self.ours)
        size = sum(path.stat().st_size for path in self.theirs.rglob("*") if path.is_file())
        ratio = statistics.median(theirs) / ours.median
        return f"{self.size / MB:,.0f} | {self.size / MB / ours.median:.0f} | {ratio:.1f} x | {ours.size / size:.2f} x"

    def searches(self, queries: list[list[str]], warming: int, turns: int) -> str:
        engines = []
        for task in ("xml", "xml-bottom-up"):
            listed = self.ours / task
            listed.write_text("".join(f"{task}\t{' '.join(words)}\n" for words in queries))
            engines.append(Engine(self.build / "bench/time_queries", self.ours / "0", listed))
        engines.append(Engine(*self.basex, "search", listed))
        for engine in engines * (warming + turns):
            engine.begin_turn()
            engine.end_turn()
        idlist, bottom_up, basex = (statistics.mean(engine.close(warming)) for engine in engines)
        return f"{idlist:,.0f} | {bottom_up / idlist:.1f} x | {basex / idlist:.0f} x"

    def scaling(self) -> None:
        both, alone, apart = self.loader(), self.loader("--threads", "1"), self.loader("--threads", "1", copies=THREADS)
        for contender in [both, alone, apart] * 2:
            contender.run(self.ours)
        gain, possible = alone.median / both.median, THREADS * alone.median / apart.median
        print(f"{THREADS} threads gain {gain:.2f} x; independent loads gain {possible:.2f} x: {gain / possible:.0%}.")
        bounded = self.loader("--memory", "256M")
        bounded.run(self.ours, watches_memory=True)
        print(f"Peak memory under --memory 256M: {bounded.peak / 2**20:.0f}M")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="the sets whose names hold this, such as large; or scaling")
    arguments = parser.parse_args()
    build, folder = arguments.build.resolve(), arguments.folder.resolve()
    sets = unpack_sets(folder / "xml")
    anthology, large = sets["xml-acl-anthology"], folder / "xml" / LARGE / "anthology.xml"
    if not large.exists():
        write_large(large, anthology)
    print("| Set | MB | Load, MB/s | BaseX's time | Size, against BaseX | IDList, µs | B-SLCA | BaseX |")
    print("|---" * 8 + "|")
    for name, source in {**sets, LARGE: large.parent}.items():
        if arguments.only in name:
            comparison = Comparison(build, folder, source)
            queries = draw_queries([parse(path) for path in files_of(anthology if name == LARGE else source)], 200)
            loads = comparison.loads(1 if name == LARGE else 3)
            searches = comparison.searches(queries[:40], 1, 1) if name == LARGE else comparison.searches(queries, 5, 3)
            print(f"| {name.removeprefix('xml-')} | {loads} | {searches} |", flush=True)
    if arguments.only in "scaling":
        Comparison(build, folder, large.parent).scaling()
    for scratch in ("ours", "theirs"):
        shutil.rmtree(folder / "xml" / scratch, ignore_errors=True)


if __name__ == "__main__":
    main()
