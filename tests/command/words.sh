#!/bin/bash
# Words are found however they were written.
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"

cat >words.jsonl <<'END'
{"id":"zh","text":"北京大学数字图书馆支持XML检索"}
{"id":"composed","author":"G\u00f6del"}
{"id":"decomposed","author":"Go\u0308del"}
{"id":"letters","title":"Łódź Straße Ørsted cœur ﬂute"}
{"id":"apostrophes","text":"O\u2019Brien lit l\u2019astronomie"}
{"id":"hyphens","text":"Stoke-on-Trent has paleo-\nbotany and a quo\u00adkka"}
{"id":"c","text":"Programming in C."}
{"id":"cpp","text":"Programming in C++."}
{"id":"csharp","text":"Programming in C#."}
{"id":"work","text":"काम"}
{"id":"less","text":"कम"}
{"id":"thai","text":"ฉันชอบไปห้องสมุดทุกวัน"}
{"id":"japanese","text":"東京の図書館でコンピューターを使う"}
{"id":"korean","text":"도서관에서 책을 읽다"}
{"id":"authors","author":["Ann Lee","Bo Chan"],"subject":"Bees"}
{"id":"possessive","text":"The whale's libraries; he'll see"}
{"id":"hidden","url":"https://example.org/zebra","class":"okapi"}
END
loads 0 added=17 words.jsonl

for query in 图书馆 图书 书 xml 请问哪里有数字图书馆呢; do finds "$query" zh; done
finds 图馆 ''
for query in godel Gödel $'Go\xcc\x88del' author:godel AUTHOR:Gödel 'gode*' 'author:Göd*'; do
    finds "$query" 'composed decomposed'
done
for query in lodz strasse orsted coeur flute; do finds "$query" letters; done
same "$(field letters title)" 'Łódź Straße Ørsted cœur ﬂute'
for query in "O'Brien" obrien astronomie '"obrien lit"'; do finds "$query" apostrophes; done
for query in trent '"stoke on trent"' stoke-on-trent paleobotany botany quokka; do finds "$query" hyphens; done
finds trent-on-stoke ''
finds C c
finds C++ cpp
finds 'c#' csharp
finds काम work
finds कम less
finds ห้องสมุด thai
finds หอง ''
finds 図書館 japanese
finds コンピューター japanese
finds 도서관 korean
finds '"ann lee"' authors
for query in '"lee bo"' '"lee bo"~5' '"chan bees"'; do finds "$query" ''; done
for query in whale whales "whale's" library; do finds "$query" possessive; done
finds '"library"' ''
finds hell ''
finds 'zebra okapi hidden' ''
finds 'url:zebra class:okapi id:hidden' hidden

long=$(printf 'x%.0s' {1..299})
{ seq 200000 | sed 's/^/w/' && echo "${long}a last quagga"; } >long.txt
loads 0 added=1 long.txt
finds '"last quagga"' "$work/long.txt"
finds "${long}a" "$work/long.txt"
finds "${long}b" ''
exits 0 check lib

rm -r lib
loads 0 added=17 words.jsonl --language none
finds library ''
finds libraries possessive
exits 2 load lib words.jsonl --language french
said "fixed as 'none'"
