"""Writes sample files for the tests of the readers into the current folder: samples.py KIND."""

import gzip
import struct
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path


def marc(*fields: tuple[str, bytes], coding: bytes = b"a") -> bytes:
    directory = data = b""
    for tag, content in fields:
        content = content.replace(b"$", b"\x1f") + b"\x1e"
        directory += b"%s%04d%05d" % (tag.encode(), len(content), len(data))
        data += content
    base = 24 + len(directory) + 1
    return b"%05dnam %s22%05d   4500%s\x1e%s\x1d" % (base + len(data) + 1, coding, base, directory, data)


def titled(number: int, title: bytes = b"Plain", coding: bytes = b"a") -> bytes:
    return marc(("001", b"m%d" % number), ("245", b"10$a" + title), coding=coding)


def write_marc() -> None:
    full = marc(
        ("001", b" full "),
        ("008", b"000313s2000    nyu           000 1 eng  "),
        ("020", b"  $a0306406152 (pbk.) :$c12.00"),
        ("050", b"00$aQL568.A6$bH36 2000"),
        ("100", b"1 $aHale, Ann B.,$d1950-$eauthor."),
        ("245", b"14$aThe hive :$ba year /$cAnn Hale."),
        ("260", b"  $aLeeds :$bComb Press,$cc2000."),
        ("300", b"  $axii, 312 p., 8 p. of plates ;$c24 cm."),
        ("650", b" 0$aBees$zEngland$vJuvenile literature."),
        ("700", b"1 $aRoe, Bo,$eeditor."),
        ("880", b"10$6245-01$a" + "Улей".encode()),
        ("999", b"  $alocal$bnote"),
    )
    Path("full.mrc").write_bytes(full)
    spellings = [
        titled(1, "Dvořák".encode()),
        titled(2, "Dvořák".encode(), b" "),
        titled(3, b"Dvo\xe9r\xe2ak", b" "),
        titled(4, "Dvor\u030ca\u0301k".encode()),
        titled(5, b"\x1b(NuLEJ\x1b(B", b" "),
    ]
    Path("spellings.dat").write_bytes(b"\r\n".join(spellings))
    first, second, third = titled(1), titled(2), titled(3)
    Path("miscounted.mrc").write_bytes(first + b"%05d" % (len(second) + 1) + second[5:] + third)
    Path("unended.mrc").write_bytes(first + second[:-1] + third)
    Path("short-leader.mrc").write_bytes(first + second[:9] + second[10:] + third)
    Path("broken.mrc").write_bytes(first + second[:30] + second[33:] + third + first[:-9])
    Path("clipped.mrc").write_bytes(first + second[:-6] + third)
    Path("latin.mrc").write_bytes(titled(1, b"Caf\xe9 noir", b" "))
    Path("huge.mrc").write_bytes(
        marc(("001", b"huge"), *[("500", b"  $a" + b"note " * 1500)] * 20, ("245", b"00$aEnd"))
    )
    Path("unimarc.mrc").write_bytes(marc(("001", b"u"), ("200", b"1 $aLa ruche"), ("700", b" 1$aRoe$bBo")))
    Path("many.mrc").write_bytes(b"".join(titled(number) for number in range(30000)))


def pdf(*pages: str, information: str = "") -> bytes:
    kids = " ".join(f"{5 + 2 * i} 0 R" for i in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<<{information}>>",
    ]
    for text in pages:
        stream = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Resources<</Font<</F 3 0 R>>>>"
        objects += [
            f"<<{page}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + trailer).encode()


def write_pdf() -> None:
    information = "/Title(Bees & <wasps>)/Author(Ann Hale; Bo Roe)/CreationDate(D:20010203040506Z)"
    book = pdf("First the hive", "", "Then a quagga & a <b> &amp; tag", information=information)
    Path("book.pdf").write_bytes(book)
    Path("scan.pdf").write_bytes(pdf(""))
    Path("cut.pdf").write_bytes(book[: len(book) // 2])


def capture(address: str, date: str, head: str, body: bytes, kind: str = "response") -> bytes:
    block = head.replace("\n", "\r\n").encode() + body
    media = "application/http; msgtype=response" if kind == "response" else "text/plain"
    fields = f"WARC-Type: {kind}\nWARC-Target-URI: http://example.org/{address}\nWARC-Date: {date}T00:00:00Z"
    start = f"WARC/1.1\n{fields}\nContent-Type: {media}\nContent-Length: {len(block)}\n\n"
    return start.replace("\n", "\r\n").encode() + block + b"\r\n\r\n"


def write_warc() -> None:
    html = "HTTP/1.1 200 OK\nContent-Type: text/html\n"
    packed = gzip.compress(b"<title>Split</title><p>A meerkat stands")
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (packed[:25], packed[25:], b""))
    chunked = html + "Transfer-Encoding: chunked\n"
    records = [
        capture("news", "2021-01-01", html + "\n", b"<p>middling"),
        capture("news", "2022-01-01", html + "\n", b"<p>newest"),
        capture("news", "2020-01-01", html + "\n", b"<p>oldest"),
        capture("split", "2020-01-01", chunked + "Content-Encoding: gzip\n\n", chunks),
        capture("unchunked", "2020-01-01", chunked + "\n", b"<p>An okapi"),
        capture(
            "latin", "2020-01-01", "HTTP/1.1 200 OK\nContent-Type: text/plain; charset=koi8-r\n\n", b"\xd5\xcc\xc5\xca"
        ),
        capture("gone", "2020-01-01", "HTTP/1.1 404 Not Found\nContent-Type: text/html\n\n", b"<p>missing"),
        capture("style", "2020-01-01", "HTTP/1.1 200 OK\nContent-Type: text/css\n\n", b"p {}"),
        capture("paper", "2020-01-01", "HTTP/1.1 200 OK\nContent-Type: application/pdf\n\n", pdf("A tapir")),
    ]
    Path("site.warc").write_bytes(b"".join(records))
    Path("site.warc.gz").write_bytes(b"".join(map(gzip.compress, records)))
    Path("later.wet").write_bytes(capture("news", "2023-01-01", "", b"latest", "conversion"))
    many = (capture(f"p{number}", "2020-01-01", html + "\n", b"<p>page %d" % number) for number in range(12000))
    Path("many.warc").write_bytes(b"".join(many))


def sequence_file(
    codec: bytes = b"", compress: Callable[[bytes], bytes] = bytes, in_blocks: bool = False, count: int = 2
) -> bytes:
    def text(value: bytes) -> bytes:
        return bytes([len(value)]) + value

    mark, key, value = b"\xff" * 4 + b"0123456789abcdef", text(b"a.dat"), text(b'{"id":1}\n{"id":2}\n')
    head = b"SEQ\6" + text(b"org.apache.hadoop.io.Text") * 2 + bytes([bool(codec), in_blocks])
    head += (codec and text(b"org.apache.hadoop.io.compress." + codec)) + bytes(4) + mark[4:]
    if in_blocks:
        parts = (bytes([len(key)]), key, bytes([len(value)]), value)
        return head + (mark + b"\1" + b"".join(text(compress(part)) for part in parts)) * count
    value = compress(value)
    return head + (mark + struct.pack(">II", len(key + value), len(key)) + key + value) * count


def package(name: str, members: dict[str, str | bytes]) -> None:
    with zipfile.ZipFile(name, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content, zipfile.ZIP_STORED if member == "mimetype" else zipfile.ZIP_DEFLATED)


def write_zip() -> None:
    members: dict[str, str | bytes] = {"é.txt": "accented", "__MACOSX/._é.txt": "fork", "a.png": b"PNG\0"}
    package("good.zip", members | {"in/rows.csv": "id,title\nz1,Fine\nz2,one,too many\n"})
    package("damaged.zip", {"first.txt": "first", "second.txt": "second " * 50, "third.txt": "third"})
    damaged = bytearray(Path("damaged.zip").read_bytes())
    damaged[damaged.index(b"second.txt") + len("second.txt")] = 0xFF
    Path("damaged.zip").write_bytes(damaged)


def write_downloads() -> None:
    def served(address: str, media_type: str, body: bytes, date: str = "2020-01-01") -> bytes:
        return capture(address, date, f"HTTP/1.1 200 OK\nContent-Type: {media_type}\n\n", body)

    package("c.zip", {"in/note.txt": "zipped", "rows.csv": "id,title\n1,Zipped\n"})
    Path("downloads.warc").write_bytes(
        served("a.csv", "text/csv", b"id,title\n1,Old\n,Unnamed\n")
        + served("b.csv?raw", "text/plain", b"id,title\n1,Other\n")
        + served("c", "application/octet-stream", Path("c.zip").read_bytes())
    )
    Path("recrawl.warc").write_bytes(served("a.csv", "text/csv", b"id,title\n1,New\n,Unnamed\n", "2021-01-01"))


def write_documents() -> None:
    names = 'xmlns:dc="d" xmlns:w="w" xmlns:text="t" xmlns:office="o"'
    facts = "<dc:title>The hive</dc:title><dc:creator>Ann Hale</dc:creator>"
    manifest = '<item id="a" href="text/a%20b.xhtml"/><item id="z" href="../z.xhtml"/>'
    package(
        "book.epub",
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="o/p.opf"/></rootfiles></container>',
            "o/p.opf": f"<package {names}><metadata>{facts}<dc:date>2001-02-03</dc:date>"
            f"<dc:identifier>urn:isbn:0306406152</dc:identifier></metadata><manifest>{manifest}</manifest>"
            '<spine><itemref idref="z"/><itemref idref="a"/><itemref idref="a"/></spine></package>',
            "o/text/a b.xhtml": "<html><head><title/></head><body><p>Second one</p></body></html>",
            "z.xhtml": "<html><body><p>Me<i>er</i>kat</p></body></html>",
        },
    )
    runs = "<w:r><w:t>Me</w:t></w:r><w:del><w:r><w:delText>x</w:delText></w:r></w:del><w:r><w:t>erkat</w:t></w:r>"
    package(
        "book.docx",
        {
            "[Content_Types].xml": "<Types/>",
            "word/footnotes.xml": "<w:footnotes><w:p><w:t>Second</w:t><w:tab/><w:t>one</w:t></w:p></w:footnotes>",
            "word/document.xml": f"<w:document {names}><w:body><w:p>{runs}</w:p></w:body></w:document>",
            "docProps/core.xml": f"<core {names}>{facts}<created>2001-02-03T04:05:06Z</created></core>",
        },
    )
    styled = '<w:p><w:pPr><w:pStyle w:val="Title"/></w:pPr><w:t>Shown</w:t></w:p><w:p><w:t>Body</w:t></w:p>'
    package("styled.docx", {"word/document.xml": f"<d>{styled}</d>", "docProps/core.xml": f"<core>{facts}</core>"})
    body = "<text:tracked-changes><text:p>x</text:p></text:tracked-changes>"
    body += "<text:h>Me<text:span>er</text:span>kat</text:h><text:p>Second<text:s/>one</text:p>"
    package(
        "book.odt",
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document><office:body>{body}</office:body></office:document>",
            "meta.xml": f"<m {names}><meta>{facts}<creation-date>2001-02-03T04:05:06</creation-date></meta></m>",
        },
    )


if __name__ == "__main__":
    globals()[f"write_{sys.argv[1]}"]()
