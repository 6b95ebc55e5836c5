"""Writes seeds/TARGET/ and the sample library into the current folder: seeds.py PRESSMARK."""

import bz2
import contextlib
import gzip
import io
import json
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "command"))
import samples

# The first byte of an input chooses among these, as in targets.c.
KINDS = {
    "tables": ["jsonl", "json", "csv", "tsv"],
    "marc": ["mrc", "mrk"],
    "citations": ["bib", "ris", "nbib", "enw", "ciw"],
    "pages": ["html", "xhtml", "trec", "md", "txt", "pdf"],
    "xml": ["xml"],
    "packages": ["epub", "docx", "odt"],
    "archives": ["warc", "seq", "gz", "zip", "tar"],
    "edits": ["csv", "jsonl"],
}
BY_ELEMENT, IN_PARTS = 2, 4

ROWS = r"""{"id":"a","Title":"G\u00f6del \ud83d\udc1d","year":1e3,"n":null,"s":{"t":[true,{"u":-0.5}]}}
{"_id":2,"date":"2001"}
"""
TABLE = 'Shelf list\n\nID;Title;Authors;date\na;"The ""hive""\n";Hale, Ann;36925\nb;=1+2;;1/2/03\nTotal;;;2\n'
MARCXML = """<record><leader>00000nam a2200000   4500</leader><controlfield tag="001">m</controlfield>
<datafield tag="245" ind1="1" ind2="0"><subfield code="a">Plain /</subfield></datafield></record>"""
MODS = """<mods><titleInfo type="alternative"><nonSort>The</nonSort><title>hive</title></titleInfo>
<name><namePart type="family">Hale</namePart><role><roleTerm>editor</roleTerm></role></name>
<originInfo><dateIssued>2001.</dateIssued><place><placeTerm>Leeds</placeTerm></place></originInfo>
<subject><topic>Bees</topic></subject><identifier type="isbn">0306406152</identifier>
<classification authority="lcc">QA9</classification>
<recordInfo><recordIdentifier>m</recordIdentifier></recordInfo></mods>"""
DUBLIN_CORE = "<oai_dc:dc><dc:title>T</dc:title><dc:identifier>doi:10.1/x</dc:identifier></oai_dc:dc>"
HARVESTED = (
    "<record><header{}><identifier>a</identifier><datestamp>2002-01-01T01:02:03Z</datestamp>"
    "<setSpec>s</setSpec></header><metadata>{}</metadata></record>"
)
PLAY = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE p [<!ENTITY e "<l>wax</l>">]><!-- c --><?pi?>
<p xmlns:a="u"><title>Honey bees</title><author>Hale</author><r id='1>'><l n="2">the hi<i>v</i>e &e;</l></r>
<r><l>bees<![CDATA[ <comb> ]]>&#233;</l><a:b/></r></p>"""
PAGE = """<!doctype html><html lang=en><head><meta charset=gb2312><title>Bees | Site</title><base href=/b/>
<meta name=DC.creator content="Hale"><meta property="og:title" content=Bees><link rel=canonical href=c>
<meta http-equiv=refresh content="0; url='r'"><meta name=robots content=nofollow><style>p{}</style>
<script type="application/ld+json">{"author":[{"name":"Roe"}],"datePublished":"2001-02-03"}</script></head>
<body><nav class=menu><ul><li><a href="../x?b=1&amp;a=2#f" rel=nofollow>Home</a></ul></nav><article><h1>Bees</h1>
<time datetime=2001-02-03>x</time><p>It is a truth that the bees &eacute; &#x1F41D; &notin keep, and a long one.<br>
<table><tr><td hidden>1<td style="display:none">2</table><pre> a\n b</pre><!-- c --><![CDATA[d]]><svg><title/></svg>
<iframe src=f></iframe><textarea></p></textarea></article><footer id=comments>End</footer>"""

FILES = {
    "jsonl": [ROWS],
    "json": ['[{"id":1},{"a":["]"]}]', '{"response":{"docs":[{"a":1},{"a":2}]}}', '{"x":{"a":1},"y":{"a":2}}'],
    "csv": [TABLE, "Key,Item Type,Author,Manual Tags\nK,book,A; B,x\n", "id,source_file,loaded_at,a,a\n1,f,t,'=x,y\n"],
    "tsv": ['PMID\tTitle\tJournal/Book\r\n7\t"Bees\tA\r\n8\t\tB\r\n'],
    "mrk": [
        "=LDR  00000nam\\a2200000\\\\\\4500\n=001  k\n=245  10$aDvo{caron}r{acute}ak {dollar}5 /$cHale.\n\n"
        "=LDR  00000nam\\\\2200000\\\\\\4500\n=650  \\0$aBees$zLeeds\n"
    ],
    "bib": [
        r"""% a@b
@String{ap = "A" # {B}} @comment{x} @preamble{"y"}
@Article(k:1, AUTHOR = {G{\"o}del, K. and Dvo\v{r}\'ak and others}, crossref = {p},
  title = "{\L}\ss \& \emph{$\alpha$}---``x''", journal = ap # jan, pages = {1--9}, keywords = {a, b}, url = {a\_b})
@proceedings{p, title = {P}, year = 1999}
"""
    ],
    "ris": [
        "TY  - JOUR\nID  - r\nTI  - The\n hive\nT2  - A\nPY  - 2001///\nSP  - 1\nEP  - 9\nSN  - 1234-5678\nER  -\n" * 2
    ],
    "nbib": ["PMID- 1\nTI  - The\n      hive\nFAU - Hale\nLID - 10.1/x [doi]\n\nPMID- 2\n"],
    "enw": ["%0 Journal Article\n%T The\nhive\n%A Hale\n%B Apiary\n%K a\nb\n%@ 1234-5678\n%R 10.1/x\n\n" * 2],
    "ciw": [
        "FN Web of Science\nVR 1.0\n"
        + "PT J\nAU Hale, A\n   Roe, B\nTI The\n   hive\nDE a; b\nBP 1\nER\n\n" * 2
        + "EF\n"
    ],
    "html": [PAGE],
    "xhtml": [PAGE],
    "trec": [
        "<DOC>\n<DOCNO> 1 </DOCNO><HEAD>A <TI>B</TI></HEAD><TEXT><P>&amp; 3 < 4</P></TEXT>\n</DOC>\n"
        "<DOC>\n<DOCNO>2</DOCNO><DOCHDR>http://example.org/</DOCHDR><html><title>P</title><p>Q\n</DOC>\n"
    ],
    "md": [
        "---\ntitle: 'It''s' # c\ntags: [a, \"b\"]\nauthors:\n  - name: H\nsummary: >\n  x\n---\n"
        "```\n```\nHead\n===\n# B #\n"
    ],
    "txt": ["Улей и пчёлы".encode("koi8-r"), "Bees".encode("utf-16")],
    "pdf": ['%PDF-<title>A &amp; B</title><meta name="Author" content="A; B"/><pre>\nOne\fTwo\f</pre></html>'],
    "xml": [
        PLAY,
        f"<collection>{MARCXML * 2}</collection>",
        f"<modsCollection>{MODS * 2}</modsCollection>",
        "<OAI-PMH><request/><ListRecords>"
        + HARVESTED.format("", DUBLIN_CORE)
        + HARVESTED.format(' status="deleted"', MARCXML)
        + "</ListRecords></OAI-PMH>",
        f"<searchRetrieveResponse><records><record><recordData>{DUBLIN_CORE}</recordData></record></records>"
        "</searchRetrieveResponse>",
        '<TEI><teiHeader><titleStmt><title>A</title></titleStmt><date when="2001"/></teiHeader>J&uuml;rgen</TEI>',
        "<a>é</a>".encode("utf-16-le"),
    ],
}

# These once found a fault.
FILES["trec"].append(
    "<DOC><DOCNO>1</DOCNO></DOC>\n<DOC><DOCNO>2</DOCNO></DOC>\n<!-- open\n<DOC><DOCNO>3</DOCNO></DOC>\n"
)
FILES["ris"].append("TY  - JOUR\nTI  - A title of some length\nER  -\nTY  -\nT2  - A\nER  -\n")
FILES["warc"] = [samples.capture("a", "2020", "", b"text", "resource").replace(b"T00:00:00Z", b"Z\xee")]

INPUTS = {
    "classes": [
        "Code;Name;Parent\nQ;Science;\nQA;Maths;Q\n",
        "code,name\nQA75-76.95,Computers\nQA1-939,Mathematics\nQ,Science\n500-599,Dewey\n",
        '[{"code":"a","children":[{"id":"b","prefix":"QA","start":1,"stop":9.5,"parents":["a"]}]}]',
    ],
    "query": [
        "\0+bees -wax (comb OR hive) AND NOT title:(be* hony~1) “honey bees”~3",
        '\x72year:1990..2000 date:<=2020-06 pages:>3 subject:="Wax" class:QA id:r7 isbn:* "first name":a',
        "\xc0isbn:0-306-40615-2 C++ O\u2019Brien 图书馆 source_file:rows",
        '\1l:bees n:2 r:* "honey bees"',
    ],
    "text": [
        "\0Gödel Łódź ﬂute l\u2019astronomie paleo-\nbotany quok\xadka C++ C# 北京XML ภาษาไทย काम שָׁלוֹם 한국어 ｶﾞ",
        "\0QA76.73 .C15 978-0-306-40615-7 (pbk.) -1,234.5e3 1.234,5",
        *(
            "\1" + date
            for date in ("2001-02-03T04:05:06+01:00", "3 Feb. 2001", "March 17, 1998", "19980317", "c1999", "44 BC")
        ),
    ],
    "crawl": [
        "\0HTTP://u:p@Example.org:80/a/%7eb/../c?z=1&a=%2f#f\n ..\\é?\t%",
        "\0https://[2001:db8::1]:8443/\n//bücher.example/",
        "\1http://example.org/a/b\n" + PAGE,
        "\2http://example.org/a/b.c\n\ufeffUser-agent: Pressmark\nDisallow: /a*.c$\n"
        "Allow: /%61 # c\nCrawl-delay: 2.5\nSitemap: s",
        "\3\n<urlset><url><loc> http://example.org/ </loc></url></urlset>",
        "\3\n<sitemapindex><sitemap><loc>http://example.org/s</loc></sitemap></sitemapindex>",
        "\3\nhttp://example.org/a\nhttp://example.org/b\n",
    ],
    "stored": [bytes([question]) for question in range(68)]
    + [bytes([question, 60 + question, question, 0, 1]) for question in range(68)]
    # A huge number in each section that is read in opening; in the ends of columns, it held up `check`.
    + [bytes([64, stretch, 5, 0, 0x40]) for stretch in range(64)]
    # A dictionary that ends within a run, through which a fuzzy word went round for ever.
    + [bytes.fromhex("9ab0182c21")],
}


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def snappy(data: bytes) -> bytes:
    """One literal, in Hadoop's frame."""
    return struct.pack(">II", len(data), len(data) + 2) + bytes([len(data), (len(data) - 1) << 2]) + data


def add_archives() -> None:
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    FILES["tar"] = [tar.getvalue()[:1536]]
    FILES["gz"] = [gzip.compress(ROWS.encode(), mtime=0), bz2.compress(TABLE.encode())]
    FILES["seq"] = [
        samples.sequence_file(),
        samples.sequence_file(b"DefaultCodec", zlib.compress),
        samples.sequence_file(b"BZip2Codec", bz2.compress, in_blocks=True),
        samples.sequence_file(b"SnappyCodec", snappy, in_blocks=True),
    ]


def add_samples() -> None:
    """The small ones among the samples of the other tests."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for write in (
            samples.write_marc,
            samples.write_warc,
            samples.write_downloads,
            samples.write_zip,
            samples.write_documents,
        ):
            write()
        for path in sorted(Path().iterdir()):
            kind, content = path.suffix[1:], path.read_bytes()
            if kind in KINDS["packages"]:
                with zipfile.ZipFile(path) as package:
                    content = b"".join(b"%s\n%s\f" % (name.encode(), package.read(name)) for name in package.namelist())
            if len(content) < 4096:
                FILES.setdefault({"dat": "mrc", "wet": "warc"}.get(kind, kind), []).append(content)


def write_seeds() -> None:
    add_archives()
    add_samples()
    for target, kinds in KINDS.items():
        options = (0, BY_ELEMENT, IN_PARTS) if target == "xml" else (0,)
        INPUTS.setdefault(target, []).extend(
            bytes([number, option]) + as_bytes(content)
            for number, kind in enumerate(kinds)
            for content in FILES[kind]
            for option in options
        )
    shutil.rmtree("seeds", ignore_errors=True)
    for target, inputs in INPUTS.items():
        Path("seeds", target).mkdir(parents=True)
        for number, content in enumerate(inputs):
            Path("seeds", target, str(number)).write_bytes(as_bytes(content))


def write_library(program: str) -> None:
    """It has lists of several blocks, columns, cut points, classes, an outline and a deleted record."""

    def run(*arguments: str, given: str = "") -> None:
        subprocess.run([program, *arguments], input=given.encode("latin-1"), check=True, capture_output=True)

    texts = ["honey bees", "bees in the comb", "bee wax, bees wax", "bees"]
    rows = (
        {"id": f"r{n}", "text": texts[n % 4], "year": 1985 + n % 20}
        | (
            {"title": "The hive", "subject": ["Wax", "Bees"], "class": "QA9", "isbn": "0306406152"}
            if n % 50 == 7
            else {}
        )
        for n in range(300)
    )
    shutil.rmtree("library", ignore_errors=True)
    load = ("load", "library", "-", "--threads", "1")
    run(*load, "--partitions", "1", "--distribute", "range:year", given="\n".join(map(json.dumps, rows)))
    run(*load, given=PLAY)
    run("class", "import", "library", "-", given=INPUTS["classes"][0])
    run("delete", "library", "r8")


if __name__ == "__main__":
    write_seeds()
    write_library(sys.argv[1])
