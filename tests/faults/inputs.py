"""Writes the files that the sweeps load into the current folder: a little of every format."""

import bz2
import gzip
import io
import json
import lzma
import os
import shutil
import sys
import tarfile
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "command"))
import samples

TOPICS = ["Honey bees and their wax", "Wasps of Stoke-on-Trent", "Gödel, O'Brien and the bees", "图书馆的蜜蜂很多"]
CLASSES = ["bio", "sci", "QA76.73 .C15", "art", "530.12"]
PROSE = "The keeper opened the hive at noon, and found that the bees had filled every frame with honey. "
DUBLIN_CORE = """<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/"
xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Combs</dc:title><dc:creator>Roe, Bo</dc:creator>
<dc:identifier>https://doi.org/10.1/x</dc:identifier><dc:date>1999</dc:date></oai_dc:dc>"""
SPEECH = '<speech who="q"><speaker>Queen</speaker><line>Leave <i>the</i> hive &amp; fly</line></speech>'
PLAY = f"<play><title>The swarm</title><act>{SPEECH}{SPEECH}<note>queen</note><note>hive</note></act></play>"


def book(number: int, **changes: object) -> dict:
    topic = TOPICS[number % len(TOPICS)]
    return {
        "id": f"b{number}",
        "title": f"{topic} {number}",
        "author": ["Hale, Ann", f"Roe {number % 3}"],
        "date": f"{1900 + number}-03-04",
        "pages": 100 + 7 * number % 40,
        "class": CLASSES[number % len(CLASSES)],
        "shelf": "A1",
        "text": f"{topic}: honey bees make wax, in volume {number}",
    } | changes


def lines(*records: dict) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write(files: dict[str, str | bytes]) -> None:
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def take_samples(writer: Callable[[], None], folder: str, *names: str) -> None:
    Path("all").mkdir()
    os.chdir("all")
    writer()
    os.chdir("..")
    write({f"{folder}/{name}": Path("all", name).read_bytes() for name in names})
    shutil.rmtree("all")


def tar(name: str, content: bytes) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def write_library() -> None:
    """What the library starts with, and in later/ what becomes of those files afterwards."""
    odd = book(7, id="shelf/7", isbn="0306406152")
    write(
        {
            "changed/books.jsonl": lines(*map(book, range(1, 13)), odd, {"title": "No id"}),
            "changed/old-name.jsonl": lines(book(13)),
            "later/books.jsonl": lines(
                book(1, title="Anew"), book(4, pages=9), *map(book, range(5, 13)), book(30), {"title": "No id!"}
            ),
            "thinned/kept.jsonl": lines(*map(book, range(14, 18))),
            "thinned/gone.jsonl": lines(book(18)),
            "play.xml": PLAY,
            "few.jsonl": lines(book(40), book(41), book(42)),
            "edits.csv": "id,title,author,author\nb5,Drones,Lee,Kay\nb6,,',\nunknown,x,,\n",
            "tree.csv": "code,name,parent\nsci,Science,\nbio,Life,sci\nart,Art,\nQA75-77,Computers,sci\n",
            "classes.csv": "id,prefix,start,stop,name\nz,QL,1,991,Zoology\ni,QL,461,599,Insects\n",
            "classes.json": '{"code": "500", "name": "Nature", "children": [{"code": "530", "name": "Physics"}]}',
            "parts.xml": '<all><part kind="a"><code>1</code><name>Frame</name></part><part><code>1</code></part></all>',
        }
    )


def write_records() -> None:
    mods = """<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><nonSort>The</nonSort><title>Skep</title></titleInfo>
    <name><namePart>Lee, Jo</namePart><role><roleTerm>editor</roleTerm></role></name><genre>manual</genre>
    <originInfo><dateIssued>1950</dateIssued></originInfo><subject><topic>Bees</topic></subject></mods>"""
    marc = """<record xmlns="http://www.loc.gov/MARC21/slim"><controlfield tag="001">x1</controlfield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Smoke /</subfield></datafield></record>"""
    header = "<identifier>oai:{}</identifier><datestamp>2020-01-01</datestamp><setSpec>bees</setSpec>"
    harvest = f"""<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>
    <record><header>{header.format(1)}</header><metadata>{DUBLIN_CORE}</metadata></record>
    <record><header status="deleted">{header.format(2)}</header></record></ListRecords></OAI-PMH>"""
    write(
        {
            "tables/rows.jsonl": lines({"id": "j1", "Shelf": {"room": [1, 2]}}, {"id": "j1"}, book(2)) + "{broken\n",
            "tables/items.json": '{"items": [{"id": "k1", "title": "Caf\\u00e9"}, {"title": "Nameless"}]}',
            "tables/latin.csv": 'Stock\nid;Title;Authors\nc1;"Café ""crème""";Zoë\nc2;é;b;c\n'.encode("latin-1"),
            "tables/wide.tsv": "id\ttitle\nt1\t蜜蜂\n".encode("utf-16"),
            "catalogues/mods.xml": mods,
            "catalogues/marc.xml": marc,
            "catalogues/harvest.xml": harvest,
            "citations/a.bib": '@string{j = "Apis"}\n@article{key, title = {G{\\"o}del $\\alpha$}, journal = j # " 2",'
            " author = {Ann Hale and Roe, Bo}, year = 1931, month = jan}\n@book{broken, title = {\n",
            "citations/b.ris": "TY  - JOUR\nID  - ris1\nTI  - Hum\nAU  - Lee, Jo\nSP  - 1\nEP  - 9\nZZ  - z\nER  - \n",
            "citations/c.nbib": "PMID- 123\nTI  - Venom and\n      its uses\nFAU - Kay, Al\nDP  - 2001 Mar\n",
            "citations/d.trec": "<DOC>\n<DOCNO>d1</DOCNO>\n<HEAD>Swarms</HEAD>\n<TEXT>In &amp; May</TEXT>\n</DOC>\n",
        }
    )
    take_samples(samples.write_marc, "catalogues", "full.mrc", "spellings.dat", "miscounted.mrc")


def write_documents() -> None:
    page = f"""<html lang=en><meta charset=windows-1252><title>Noon | Apiary</title><meta name=author content="Zoë Lee">
    <script type="application/ld+json">{{"@type": "Article", "datePublished": "2020-02-03"}}</script>
    <nav><a href=/>Home</a></nav><article><h1>Noon</h1><p>{PROSE * 3}<p>Caf&eacute; {PROSE}</article><footer>End"""
    write(
        {
            "texts/page.html": page.encode("windows-1252"),
            "texts/notes.md": "---\nauthor: [Lee, Kay]\ntags:\n  - wax\n---\n# Notes\nSome *wax*\n",
            "texts/deep/plain.txt": "Die Bienen flie-\ngen über die Straße, während es blüht".encode("latin-1"),
            "texts/deep/play.xml": '<!DOCTYPE play [<!ENTITY e SYSTEM "plain.ent">]>' + PLAY.replace("fly", "&e;"),
            "texts/deep/plain.ent": "soar",
            "texts/picture.png": b"\x89PNG\0\0",
            "containers/a.tar.gz": gzip.compress(tar("in/a.txt", b"tarred")),
            "containers/b.txt.bz2": bz2.compress(b"squeezed"),
            "containers/c.jsonl.xz": lzma.compress(lines(book(50)).encode()),
            "large/long.xml.gz": gzip.compress(f"<play>{f'<line>{PROSE:99999}</line>' * 45}</play>".encode()),
            "large/long.txt": " ".join(f"w{number}" for number in range(25000)),
        }
    )
    take_samples(samples.write_documents, "documents", "book.epub", "book.docx", "book.odt")
    take_samples(samples.write_pdf, "pdf", "book.pdf")
    take_samples(samples.write_zip, "containers", "good.zip")
    head = "HTTP/1.1 200 OK\nContent-Type: text/html\nContent-Encoding: gzip\n\n"
    captures = [samples.capture("news", f"202{year}-01-01", head, gzip.compress(b"<p>%d" % year)) for year in (1, 2)]
    write({"containers/site.warc.gz": b"".join(map(gzip.compress, captures))})


write_library()
write_records()
write_documents()
