#!/bin/bash
# Files with many records: tables, MARC, BibTeX, RIS and TREC.
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"

# JSON, however it is laid out.
rows 1 3 >rows.jsonl
loads 0 added=3 rows.jsonl
jq -s . rows.jsonl >array.json
jq -sc . rows.jsonl >line
jq . rows.jsonl >sequence.json
jq -sc '{count: 3, response: {docs: .}}' rows.jsonl >wrapped.json
jq -s 'map({(.id): {text}}) | add' rows.jsonl >keyed.json
cp rows.jsonl lines.json
loads 0 duplicate=18 array.json line sequence.json wrapped.json keyed.json lines.json
said 'its records were taken from "docs"'
loads 0 added=1 - <<<$'{\n "id": "one",\n "items": [{"a": 1}]\n}'
holds one '{"items.a": 1}'
loads 3 'added=1 rejected=2' - <<<'[{"id": "two"}, 7, {"id": 3 "a": 1},]'
same "$(jq -c '[.problems[].place]' out)" '["record 2","record 3"]'

# A file that proves unsound at its very end gives nothing, and keeps what it gave before.
rows 4 40000 | jq -s . >large.json
loads 0 added=39997 large.json
rows 4 50000 | sed s/ledger/book/ | jq -s . | head -n -2 >large.json
loads 3 rejected=1 large.json --prune
said 'malformed JSON at line 199986'
finds book ''
finds '"row 40000"' r40000
exits 0 check lib

rm -r lib
cat >zotero.csv <<'END'
"Key","Item Type","Publication Year","Author","Title","Publication Title","Manual Tags","Extra"
"K1","book","2001","Hale, Ann; Roe, Bo","The hive","","bees; wax","mine"
END
cat >scopus.csv <<'END'
Authors,Title,Year,Source title,Link,EID
Hale A.; Roe B.,The hive,2001,Apiary,http://example.org/,2-s2.0-1
END
cat >pubmed.csv <<'END'
PMID,Title,Authors,Journal/Book,Publication Year
7,The hive,"Hale A, Roe B.",Apiary,2001
END
printf 'ID , Authors\n typed , Hale; Roe \n' >typed.csv
loads 0 added=4 zotero.csv scopus.csv pubmed.csv typed.csv
hive='"title": "The hive", "year": "2001"'
holds K1 "{$hive"', "type": "book", "author": ["Hale, Ann", "Roe, Bo"], "subject": ["bees", "wax"], "Extra": "mine"}'
holds 2-s2.0-1 "{$hive"', "author": ["Hale A.", "Roe B."], "journal": "Apiary", "url": "http://example.org/"}'
holds 7 "{$hive"', "author": ["Hale A", "Roe B"], "journal": "Apiary"}'
holds typed '{"author": ["Hale", "Roe"]}'
printf '```csv\nid,date,copies\nd1,36925,2\nTotal,,2\n' >sheet.csv
printf 'id,title\n-,(text)\n%s\n' "\`\`\`" >units.csv
printf 'Book,,Shelf,\nmark,work,room,case\n' >grouped.csv
loads 0 added=4 sheet.csv units.csv grouped.csv
for doubt in 'count of days' 'like a total' 'like units' 'it has gaps'; do said "$doubt"; done
{ echo id,text && seq 60000 | awk '{ printf "c%d,\"line one\nc0,\"\"two\"\" of %d\"\n", $1, $1 }' && echo 'x,y,z'; } >large.csv
loads 3 'added=60000 rejected=1' large.csv
said 'line 120002: it has more cells'

samples marc
rm -r lib
loads 0 added=8 full.mrc spellings.dat huge.mrc unimarc.mrc
holds full '{"title": ["The hive : a year", "Улей"], "responsibility": "Ann Hale", "author": "Hale, Ann B.",
    "author_info": "1950-", "editor": "Roe, Bo", "place": "Leeds", "publisher": "Comb Press", "date": "c2000",
    "year": "2000", "language": "eng", "type": "book", "isbn": "0306406152 (pbk.)", "pages": "312",
    "extent": "xii, 312 p., 8 p. of plates ; 24 cm.", "subject": "Bees -- England -- Juvenile literature",
    "class": "QL568.A6", "call_number": "QL568.A6 H36 2000", "marc_020": "12.00", "marc_100": "author.",
    "marc_700": "editor.", "marc_999": "local note", "marc_008": "000313s2000    nyu           000 1 eng"}'
same "$(for id in m1 m2 m3 m4 m5 huge; do field $id title; done | paste -sd ' ')" 'Dvořák Dvořák Dvořák Dvořák Улей End'
holds u '{"title": "La ruche", "author": "Roe, Bo", "type": "book"}'
for file in miscounted unended short-leader; do
    rm -r lib
    loads 0 added=3 $file.mrc
    said 'the record at byte offset 63: the sizes that it gives are wrong'
    same "$(field m2 title)" Plain
done
loads 3 'duplicate=2 rejected=2' broken.mrc
said 'record 2: the record at byte offset 63: its directory does not match'
said 'record 4: the record at byte offset 186: it is cut short'
loads 3 'duplicate=2 rejected=1' clipped.mrc
said 'record 2: the record at byte offset 63: it is cut short'
loads 0 added=1 latin.mrc --id-prefix latin
said 'if it is Latin-1'
loads 0 'added=29997 duplicate=3' many.mrc

# The text form gives the very record that the binary does.
cat >edited.txt <<'END'
=LDR  00000nam\a2200000\\\4500
=001  \full\
=008  000313s2000\\\\nyu\\\\\\\\\\\000\1\eng\\
=020  \\$a0306406152 (pbk.) :$c12.00
=050  00$aQL568.A6$bH36 2000
=100  1\$aHale, Ann B.,$d1950-$eauthor.
=245  14$aThe hive :$ba
year /$cAnn Hale.
=260  \\$aLeeds :$bComb Press,$cc2000.
=300  \\$axii, 312 p., 8 p. of plates ;$c24 cm.
=650  \0$aBees$zEngland$vJuvenile literature.
=700  1\$aRoe, Bo,$eeditor.
=880  10$6245-01$aУлей
=999  \\$alocal$bnote

=001  names
=245  00$aDvo{caron}r{aacute}k, {Lstrok}ód{E2}z, {esc}(NuLEJ{esc}(B$b{dollar}5 a\b {lcub}x{rcub} {what}
END
loads 0 'added=2 duplicate=1' full.mrc edited.txt
said 'stands for no known character'
# shellcheck disable=SC2016 # it is a price
same "$(field names title)" 'Dvořák, Łódź, Улей $5 a\b {x} {what}'

rm -r lib
cat >refs.bib <<'END'
% mail@example.org, and an entry that is left out: @book{no, title = {No}}
@String{ ap = "Apiary" # { News} }
@comment{ nothing }
@Article(key:1,
  AUTHOR = {G{\"o}del, Kurt and Dvo\v{r}\'ak, A. AND {Smith and Sons} and others},
  title = "{\L}\'od\'z, Stra\ss e \& {na\"{\i}ve} \emph{$\alpha$}---rays for $5 or $6",
  journal = ap, year = 1931, month = jan, pages = {1--9}, keywords = {bees, wax},
  url = {http://example.org/~a\_b}, shelf = {A3},
)
@book{open, title = {Never {closed}, year = 1999 }
@book{early, title = {Closed}} , year = 1999 }
@misc{last, title = {Last}} @misc{beside, title = {Beside}}
END
loads 3 'added=3 rejected=2' refs.bib
same "$(jq -c '[.problems[].place]' out)" '["line 10","line 11"]'
# shellcheck disable=SC2016 # the dollars are TeX's
holds key:1 '{"author": ["Gödel, Kurt", "Dvořák, A.", "Smith and Sons"], "journal": "Apiary News",
    "title": "Łódź, Straße & naïve α—rays for $5 or $6", "year": "1931", "month": "January", "pages": "1-9",
    "subject": ["bees", "wax"], "url": "http://example.org/~a_b", "shelf": "A3", "type": "article"}'

loads 3 'duplicate=3 rejected=2' - < <(sed '1d; s/ /\xc2\xa0/g' refs.bib)

cat >slips.bib <<'END'
@alice sent these
@book lost, title = {Lost}}
@bookjoined,
  title = {Joined}}
% @string{s = "Left out"}
@misc{sound, title = s}
END
loads 3 'added=1 rejected=2' slips.bib
said "line 2: the entry does not start as in '@book{key,'"
said 'line 3: the entry does not start'
holds sound '{"title": "s"}'

cat >linked.bib <<'END'
@inbook{chapter, title = {Wax}, crossref = {VOLUME}, editor = {}, date = {2002-03}}
@inbook{part, chapter = 2, crossref = {volume}}
@misc{stray, crossref = {nosuch}} @misc{ring, crossref = {ring}}
@book{volume, title = {Bees}, editor = {Roe}, year = 2001, doi = {10.1/v}, crossref = {set}}
@mvbook{set, title = {Insects}, publisher = {Comb}, keywords = {a, b}}
END
loads 0 added=6 linked.bib
said "the crossref 'nosuch' names no entry"
inherited='"type": "inbook", "publisher": "Comb", "subject": ["a", "b"]'
holds chapter "{$inherited"', "title": "Wax", "booktitle": "Bees", "crossref": "VOLUME", "date": "2002-03", "year": "2002"}'
holds part "{$inherited"', "title": "Bees", "booktitle": "Insects", "crossref": "volume", "chapter": "2", "editor": "Roe",
    "year": "2001"}'

printf '%s\n' 'Provider: a library' '' 'TY  - JOUR' 'ID  - r' 'TI  - The' ' hive' 'AU  - Hale' 'AU  - Roe' 'T2  - Apiary' \
    'PY  - 2001///' 'EP  - 9' 'SP  - 1' 'SN  - 1234-5678' 'KW  - bees' 'wax' 'U1  - mine' 'ER  -' >export.txt
tr '\n' '\r' <export.txt >mac.ris
sed 's/$/\r/' export.txt | iconv -t UTF-16 >windows.ris
sed 's/ - / – /; s/ /\xc2\xa0/g' export.txt >pasted.ris
loads 0 'added=1 duplicate=3' mac.ris windows.ris export.txt pasted.ris
holds r "{$hive"', "type": "JOUR", "author": ["Hale", "Roe"], "journal": "Apiary", "pages": "1-9",
    "issn": "1234-5678", "subject": ["bees", "wax"], "ris_U1": "mine"}'
head -n -1 export.txt >cut.ris
loads 3 rejected=1 cut.ris
said 'line 3: the file ends before'
loads 0 added=2 - < <(printf '%s\n' 'PMID- 1' 'TI  - The' '      hive' 'FAU - Hale, Ann' 'DP  - 2001 Feb' 'LID - 10.1/x [doi]' '' 'PMID- 2')
holds 1 "{$hive"', "author": "Hale, Ann", "date": "2001 Feb", "doi": "10.1/x"}'

article="$hive"', "author": ["Hale, Ann", "Roe, Bo"], "journal": "Apiary", "pages": "1-9", "subject": ["bees", "wax"]'
printf '%s\n' '%0 Journal Article' '%F e' '%T The' 'hive' '%A Hale, Ann' '%A Roe, Bo' '%B Apiary' '%D 2001' '%P 1-9' \
    '%K bees' 'wax' '%@ 1234-5678' '%R https://doi.org/10.1/x' '%1 mine' '' '%0 Book' '%F f' '%B Series' >endnote.txt
loads 0 added=2 endnote.txt --id-field label
holds e "{$article"', "type": "Journal Article", "label": "e", "issn": "1234-5678", "doi": "10.1/x", "endnote_1": "mine"}'
holds f '{"type": "Book", "label": "f", "booktitle": "Series"}'

printf '%s\n' 'FN Clarivate Analytics Web of Science' 'VR 1.0' 'PT J' 'AU Hale, A' '   Roe, B' 'AF Hale, Ann' '   Roe, Bo' \
    'TI The' '   hive' 'SO Apiary' 'DE bees;' '   wax' 'PY 2001' 'BP 1' 'EP 9' 'UT WOS:1' 'ER' '' \
    'PT B' 'AU Roe, B' 'TI On' '   UV light' 'UT WOS:2' 'ER' '' 'EF' >savedrecs.txt
loads 0 'added=2 duplicate=2' - < <(cat savedrecs.txt && printf '\xef\xbb\xbf' && cat savedrecs.txt)
holds WOS:1 "{$article"', "wos_PT": "J", "wos_AU": ["Hale, A", "Roe, B"]}'
holds WOS:2 '{"title": "On UV light", "author": "Roe, B", "wos_PT": "B", "wos_AU": "Roe, B"}'
loads 0 duplicate=2 - < <(tr '\n' '\r' <savedrecs.txt)
loads 3 'duplicate=1 rejected=1' - < <(head -n -3 savedrecs.txt)
said "line 19: the file ends before the record's 'ER'"
printf 'PT\tAU\tAF\tTI\tID\tUT\nJ\tRoe, B\tRoe, Bo\tWax\tbees; wax\tWOS:3\n' >savedrecs.txt
loads 0 added=1 savedrecs.txt
holds WOS:3 '{"PT": "J", "AU": "Roe, B", "author": "Roe, Bo", "title": "Wax", "subject": ["bees", "wax"]}'

cat >ft911 <<'END'
<DOC>
<DOCNO> FT-1 </DOCNO>
<HEADER>Daily <TI>The hive</TI></HEADER>
<TEXT><P>Bees &amp; wasps</P><P>3 < 4 & so on</P></TEXT>
</DOC>
<DOC><DOCNO>FT-2</DOCNO>
<DOC>
<DOCNO>WEB-3</DOCNO><DOCHDR>http://example.org/</DOCHDR><html><title>Page</title><p>An okapi
</DOC>
END
loads 3 'added=2 rejected=1' ft911
holds FT-1 '{"header": "Daily", "title": "The hive", "text": "Bees & wasps  3 < 4 & so on"}'
finds '+okapi title:page' WEB-3
loads 3 'added=2 rejected=1' - < <(printf '<DOC><DOCNO>%s</DOCNO>%s</DOC>\n' FT-4 '' FT-5 '<!-- open' FT-6 '')

# What is exported as a citation loads back under the same names.
rm -r lib
record='{"title": "Bees {&} 100% \\ a_b ~ wax", "author": ["Smith and Sons", "Gödel, K."], "editor": "Roe",
    "abstract": "On bees.", "publisher": "Comb", "place": "Leeds", "date": "2001-02-03", "year": "2001", "journal": "Apiary",
    "volume": "3", "pages": "1-9", "isbn": "0306406152", "doi": "10.1/a_b", "url": "http://example.org/a%20b",
    "subject": ["Bees, wild", "Wax"], "class": "QL", "language": "en", "department": "Zoology", "note": "Rare"}'
loads 0 added=1 - < <(jq -c '.id = "k"' <<<"$record")
pressmark export lib --format bibtex >k.bib 2>err
pressmark export lib --format ris >k.ris 2>err
for file in k.bib:article k.ris:JOUR; do
    rm -r lib
    loads 0 added=1 "${file%:*}"
    holds k "$(jq --arg type "${file#*:}" '.type = $type' <<<"$record")"
done

rm -r lib
loads 0 added=1 - < <(jq -c '{id: "k", title, author, abstract, publisher, date, isbn, doi, url, subject}' <<<"$record")
pressmark export lib --format dc >k.xml 2>err
loads 0 duplicate=1 k.xml

marcxml() {
    echo "<m:record><m:leader>00000nam a2200000   4500</m:leader><m:controlfield tag='001'>$1</m:controlfield>
        <m:datafield tag='245' ind1='1' ind2='0'><m:subfield code='a'>Plain</m:subfield></m:datafield></m:record>"
}
{ echo '<m:collection xmlns:m="http://www.loc.gov/MARC21/slim">' && for n in $(seq 0 9999); do marcxml "m$n"; done; } >open.xml
loads 3 rejected=1 open.xml
said 'open.xml: line '
loads 0 'added=30000 duplicate=10000' many.mrc - < <(cat open.xml && echo '</m:collection>')

cat >mods.xml <<'END'
<modsCollection><mods>
  <titleInfo type="alternative"><title>Bees</title></titleInfo>
  <titleInfo><nonSort>The</nonSort><title>hive</title></titleInfo>
  <name><namePart type="given">Ann</namePart><namePart type="family">Hale</namePart></name>
  <name><namePart>Roe, Bo,</namePart><role><roleTerm>editor</roleTerm></role></name>
  <originInfo><publisher>Comb,</publisher><dateIssued>2001.</dateIssued></originInfo>
  <subject><topic>Bees</topic><geographic>Leeds</geographic></subject>
  <relatedItem><titleInfo><title>Another</title></titleInfo></relatedItem>
  <recordInfo><recordIdentifier>mods1</recordIdentifier></recordInfo>
</mods></modsCollection>
END
loads 0 added=1 mods.xml
holds mods1 "{$hive"', "alternative_title": "Bees", "author": "Hale, Ann", "editor": "Roe, Bo", "mods_name": "editor",
    "publisher": "Comb", "date": "2001", "subject": "Bees -- Leeds", "mods_relatedItem": "Another"}'

# harvest ID:DATE:TITLE...: a response of OAI-PMH. A record without a title is a deleted one.
harvest() {
    echo '<OAI-PMH><responseDate/><request/><ListRecords>'
    for each; do
        IFS=: read -r id date title <<<"$each"
        echo "<record><header $([[ $title ]] || echo 'status="deleted"')><identifier>$id</identifier>
            <datestamp>$date</datestamp></header><metadata><oai_dc:dc><dc:title>$title</dc:title></oai_dc:dc></metadata></record>"
    done
    echo '</ListRecords></OAI-PMH>'
}
rm -r lib
harvest a:2002-01-01:new a:2001-01-01:old b:2001-01-01:doomed c:2001-01-01: >first.xml
loads 0 'added=2 duplicate=1' first.xml
said "the record 'c' is marked as deleted"
holds a '{"title": "new", "datestamp": "2002-01-01"}'
loads 0 'added=1 replaced=1 removed=1' - < <(harvest a:2003-01-01:newest a:2000-01-01: b:2002-01-01: c:2002-01-01:back)
finds 'old new newest doomed back' 'a c'
harvest b:2001-06-01:stale >older.xml
loads 0 deleted=1 older.xml
loads 3 rejected=1 - <<<'<OAI-PMH><request/><error code="badArgument"/></OAI-PMH>'
loads 0 added=1 - <<<'<metadata><dc:title>Alone</dc:title><dc:creator>Hale</dc:creator></metadata>'
same "$(pressmark search lib 'title:alone author:hale' --count)" 1
exits 0 check lib
