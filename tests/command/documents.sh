#!/bin/bash
# Files that are one record each, and web archives of them.
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"

cat >note.md <<'END'
---
title: "The \"hive\": a year"
authors:
  - name: Ann Hale
    affiliation: Leeds
  - Bo Roe
tags: [bees, 'wax, raw']
date: 2001-02-03
summary: >
  On two
  lines
---
# Heading
END
printf -- '---\nA rule, and no front matter\n---\n\n# Plain heading #\n' >plain.md
loads 0 added=2 note.md plain.md
holds "$work/note.md" '{"title": "The \"hive\": a year", "author": ["Ann Hale", "Bo Roe"], "author.affiliation": "Leeds",
    "subject": ["bees", "wax, raw"], "date": "2001-02-03", "year": "2001", "abstract": "On two lines", "text": "# Heading\n"}'
finds '+rule title:"plain heading"' "$work/plain.md"

sed 's/ /\xc2\xa0/g; s/$/\r/' note.md >pasted.md
loads 0 added=1 pasted.md
finds 'author:"bo roe" abstract:"two lines" subject:bees' "$work/note.md $work/pasted.md"

cat >remarks.md <<'END'
---
title: C# and the bees' wax # a draft
author: "Hale # 1" # not Roe
tags: # some
  # none yet
  - bees # these
# and no more
  - 'it''s # wax'
summary: | # short
  # One
year: 2001 # or so
---
END
echo terms | tee LGPL-2.1 'St. Kilda' notes.v2.markdown >README.Debian
loads 0 added=5 remarks.md LGPL-2.1 'St. Kilda' notes.v2.markdown README.Debian
holds "$work/remarks.md" "$(jq -n --arg q "'" '{title: "C# and the bees\($q) wax", author: "Hale # 1",
    subject: ["bees", "it\($q)s # wax"], abstract: "# One", year: "2001", text: ""}')"
same "$(pressmark search lib terms --format jsonl | jq -r .title | LC_ALL=C sort | paste -sd '|')" \
    'LGPL-2.1|README.Debian|St. Kilda|notes.v2'

for order in LE BE; do
    echo "<?xml version='1.0' encoding='UTF-16'?><a><title>Улей $order</title></a>" | iconv -t UTF-16$order >$order.xml
    loads 0 added=1 $order.xml
    same "$(field "$work/$order.xml" title)" "Улей $order"
done

prose='The bees came back to the roof garden in March, and by June they had filled two frames with honey.'
cat >page.html <<END
<!doctype html><title>Roof bees</title><meta name="DC.creator" content="Ann Hale">
<nav><a href="/">Home</a> <a href="/s">Subscribe</a></nav><article><p>$prose<p>$prose<p>$prose</article>
END
echo '<meta charset=gb2312><p>朱镕基的图书馆' | iconv -t GBK >chinese.htm
iconv -t UTF-16 page.html >wide
loads 0 added=3 page.html chinese.htm wide
finds '+honey author:hale title:roof' "$work/page.html $work/wide"
finds subscribe ''
finds page_text:subscribe "$work/page.html $work/wide"
finds 朱镕基 "$work/chinese.htm"
exits 0 edit lib "$work/page.html" shelf=A3
mv page.html renamed.html
loads 0 moved=1 renamed.html
finds shelf:A3 "$work/renamed.html"

mkdir shelf
(cd shelf && samples pdf && printf '\xd0\xcf\x11\xe0\0' >old.doc)
rm -r lib
PATH=/nonexistent "$PRESSMARK" load lib shelf/book.pdf 2>err && fail 'a PDF was read without pdftotext'
said 'install the package poppler-utils'
loads 3 'added=1 rejected=3' shelf
said 'cut.pdf: it is cut short'
said 'scan.pdf: the PDF has no text layer'
said 'old.doc: there is no reader'
holds "$work/shelf/book.pdf" '{"title": "Bees & <wasps>", "author": ["Ann Hale", "Bo Roe"], "date": "2001-02-03",
    "year": "2001", "pages": "3", "text": "First the hive\n\n\f\fThen a quagga & a <b> &amp; tag\n\n\f"}'
same "$(pressmark search lib quagga --format jsonl | jq .page)" 3
exits 0 search lib hive
grep -q 'book.pdf  page 1 ' out || fail "no page in: $(cat out)"

samples warc
site=http://example.org
gzip -c site.warc >whole.warc.gz
for file in site.warc site.warc.gz whole.warc.gz; do
    rm -r lib
    loads 0 'added=5 replaced=1 duplicate=1' $file
    said "$file!$site/gone: skipped: HTTP status 404"
    finds 'newest meerkat okapi улей tapir' "$site/latin $site/news $site/paper $site/split $site/unchunked"
    finds 'oldest middling missing' ''
done
same "$(field $site/news url) $(field $site/news captured)" "$site/news 2022-01-01T00:00:00Z"
loads 0 replaced=1 later.wet
loads 0 duplicate=7 site.warc
finds latest $site/news
head -c -20 many.warc >cut.warc
loads 3 'added=11999 rejected=1' cut.warc
said 'cut.warc: byte offset '
exits 0 check lib

rm -r lib
samples documents
cp book.odt unnamed
loads 0 added=4 book.epub book.docx book.odt unnamed
book='"title": "The hive", "author": "Ann Hale", "date": "2001-02-03", "year": "2001", "text": "Meerkat\nSecond one"'
holds "$work/book.epub" "{$book"', "isbn": "0306406152"}'
for file in book.docx book.odt unnamed; do holds "$work/$file" "{$book}"; done
loads 0 added=1 styled.docx
holds "$work/styled.docx" '{"title": "Shown", "author": "Ann Hale", "text": "Shown\nBody"}'
head -c 300 book.docx >cut.docx
loads 3 rejected=1 cut.docx

# The rows and members of a capture go by its address, and the newest crawl wins.
rm -r lib
samples downloads
loads 0 added=5 downloads.warc
site=http://example.org
holds "$site/a.csv#1" '{"title": "Old", "original_id": "1", "url": "'$site'/a.csv", "captured": "2020-01-01T00:00:00Z"}'
finds 'title:other' "$site/b.csv?raw#1"
finds 'zipped' "$site/c!in/note.txt $site/c!rows.csv#1"
loads 0 'replaced=1 duplicate=1' recrawl.warc
same "$(field "$site/a.csv#1" title)" New
same "$(pressmark search lib title:unnamed --count)" 1
exits 0 check lib
