"""Writes input for limits.sh into the current folder: excesses.py KIND."""

import bz2
import gzip
import struct
import sys
import zlib
from pathlib import Path

from samples import capture, marc, package, sequence_file

MIB = 1 << 20


def write(files: dict[str, str | bytes]) -> None:
    for name, content in files.items():
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def write_counts() -> None:
    """Each is just past a limit."""
    values = 1000 * 1000 + 1
    write(
        {
            "values.jsonl": '{"a":[' + "1," * values + "1]}",
            "values.ris": "TY  - JOUR\n" + "AU  - a\n" * values + "ER  -\n",
            "names.jsonl": '{"' + "n" * 4000 + '":[' + "1," * 9000 + "1]}",
            "elements.xml": "<mods>" + "<a/>" * values + "</mods>",
            "nested.json": "[" + '{"a":' * 100000 + "1" + "}" * 100000 + "]",
            "nested.xml": "<a>" * 100000 + "</a>" * 100000,
            "comment.xml": b"<a><!--" + b"x" * (131 * MIB) + b"--></a>",
            "id.jsonl": '{"id":"' + "i" * 8193 + '"}',
            "name.jsonl": '{"' + "n" * 4097 + '":1}',
            "name.csv": "id," + "n" * MIB + "\n" + "1,2\n" * 100000,
            "columns.csv": "a," * values + "a\n",
            "value.bib": '@string{a="' + "x" * 40000 + '"}\n@misc{k, title = a # a}',
            "changes.bib": "".join(f'@string{{a="{n}"}}\n' for n in range(258)),
            "head.warc": b"WARC/1.1\r\n" + b"A: b\r\n" * MIB,
            "codings.warc": capture(
                "a",
                "2020-01-01",
                "HTTP/1.1 200 OK\nContent-Type: text/html\n" + "Content-Encoding: gzip\n" * 5 + "\n",
                b"a",
            ),
            "fields.jsonl": '{"id":"r1",' + ",".join(f'"f{n}":1' for n in range(65537)) + "}",
            "deep.csv": "code,parent\nc0,\n" + "".join(f"c{n + 1},c{n}\n" for n in range(100000)),
            "code.csv": "code\n" + "c" * 256,
            "caption.csv": "code,name\nc," + "n" * 4097,
        }
    )
    spine = f'<p><item id="a" href="{"a" * MIB}"/>' + '<itemref idref="a"/>' * 100000 + "</p>"
    package("path.epub", {"META-INF/container.xml": '<rootfiles><rootfile full-path="p"/></rootfiles>', "p": spine})
    package("damaged.zip", {f"{n}.txt": "text " * 9 for n in range(2000)})
    start = zlib.compress(b"text " * 9)[2:6]
    write({"damaged.zip": Path("damaged.zip").read_bytes().replace(b".txt" + start, b".txt\xff" + start[1:])})


def write_bombs() -> None:
    """No one piece is past a limit, but together they are gigabytes."""
    zeros = bytes(16 * MIB)
    head = "HTTP/1.1 200 OK\nContent-Type: application/octet-stream\nContent-Encoding: gzip, gzip\n\n"
    value = bz2.compress(b"\x8c" + struct.pack(">I", len(zeros)) + zeros)
    strings = '@string{a="' + "x" * 60000 + '"}\n'
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    write(
        {
            "bomb.warc": capture("a", "2020-01-01", head, gzip.compress(gzip.compress(zeros))) * 200,
            "bomb.seq": sequence_file(b"BZip2Codec", lambda _: value, count=200),
            "strings.bib": strings
            + "".join(f"@string{{s{n}=a}}\n" for n in range(8000))
            + "@misc{k,"
            + "t=a," * 50000
            + "}",
            "crossref.bib": "@book{p, url={" + "x" * MIB + "}}\n" + "@misc{k,crossref=p}\n" * 5000,
            "bomb.xml": f'<!DOCTYPE a [<!ENTITY e0 "laugh">{entities}]><a>&e10;</a>',
        }
    )
    package("part.docx", {"word/document.xml": "<d/>", "a.xml": zeros})
    package("parts.zip", {f"{n}.docx": Path("part.docx").read_bytes() for n in range(200)})


def write_repeats() -> None:
    """A reader that went over any of these once for each repeat would take minutes."""
    n = 300000
    marks = "a" + "\u0301\u0323" * n
    write(
        {
            "comments.bib": "@misc{k,}" + "@a%" * n,
            "strings.bib": "@misc{k,}" + "@string{a={" * n,
            "types.ris": "TY  - GEN\n" + "AU  - a\n" * n + "M3  - b\n" * n + "ER  -\n",
            "dates.xml": "<oai_dc:dc>" + "".join(f"<dc:date>{i}</dc:date>" for i in range(n)) + "</oai_dc:dc>",
            "leaves.xml": "<mods>" + "<a>b</a>" * n + "</mods>",
            "prolog.xml": "<record><leader/>" + "<?" * n,
            "name.trec": "<DOC><" + "E" * n + ">" + "<TI>a</TI>" * n + "</DOC>",
            "spaces.mrk": "=LDR  0\n=300  \\\\$a1" + " " * n + "x",
            "unended.mrc": marc(("001", b"a"))[:-1] * n,
            "heads.warc": b"WARC/1.1\n" * n,
            "members.warc": b"\x1f\x8b\x08\x08" * n,
            # The second block of each member holds the header of the next, so each runs to the end.
            "overlaps.warc": (b"\x1f\x8b\x08" + bytes(7) + b"\0\x09\0\xf6\xffWARC/1.1\n\0\x0a\0\xf5\xff") * (n // 10),
            "literals.csv": "".join(f"f{i}," for i in range(n // 3)) + "number_fields\n" + "1," * (n // 3) + "f|" * n,
            "marks.bib": "@misc{k, note={" + marks + "}}",
            "marks.txt": marks * 10,
        }
    )


if __name__ == "__main__":
    globals()[f"write_{sys.argv[1]}"]()
