#!/bin/bash
# A crawl on 1, 2 and 4 ranks against that of a single process; its limits; and resuming it.
# shellcheck source=tests/cluster/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/command/web.sh
. "$SOURCE_DIR/tests/command/web.sh"

RANDOM=${PRESSMARK_SEED:-1}
# A page's depth is that of the first way to it, which depends on timing; so there is no limit.
web=("$site/web/300/0" --host "${second#http://}" --host "${third#http://}" --connections 2 --depth 300)

# Each rank leaves its process id, and works in a folder of its own if there is one.
cat >rank <<'END'
#!/bin/bash
echo $$ >"pid$OMPI_COMM_WORLD_RANK"
[[ ! -d disk$OMPI_COMM_WORLD_RANK ]] || cd "disk$OMPI_COMM_WORLD_RANK"
exec "$PRESSMARK-mpi" "$@"
END
pressmark() { if ((ranks)); then "${launch[@]}" -np "$ranks" bash rank "$@"; else alone "$@"; fi; }

# The URLs in each part of the archive, after the part's name.
urls_by_part() {
    find . -name 'a.*gz' | while read -r part; do
        python3 -I -B "$helpers/warc_list.py" "$part" | jq -r --arg part "$part" '"\($part) \(.url)"'
    done
}

# What a crawl has requested, archived and said.
outcome() {
    logged 'map("\(.site)\(.target)") | sort[]'
    urls_by_part | tee parts | cut -d ' ' -f 2 | sort
    jq -c 'del(.seconds, .archive_bytes)' out
    grep -v 'is the first of' err | sed 's/ in [0-9.]* s$//' | sort
}

# Every site has a rule and a broken seed, so every rank that has a site has something to say.
for n in 0 1 2; do printf 'User-agent: *\nDisallow: /private\n' >$n/robots.txt; done
for ranks in 0 1 2 4; do
    crawls 3 "${web[@]}" {"$site","$second","$third"}/{private,broken}
    outcome >"outcome$ranks"
    diff outcome0 "outcome$ranks" || fail "$ranks ranks differ from one process"
    cut -d / -f 2,4 parts | sort -u >hosts_by_part
    same "$(wc -l <hosts_by_part)" 3
    ((ranks < 2 || $(cut -d ' ' -f 1 hosts_by_part | uniq | wc -l) > 1)) || fail 'one rank did all'
done
reported '[.pages, .missing, .forbidden, .problems, .left]' '[303,3,3,6,0]'
said 'a.warc.gz is the first of 4 parts'
rm a.*

# The limits are the job's, even if one rank has all the pages.
ranks=4
crawls 0 "$site/tree/1" --max-pages 41
reported '[.pages, .left]' '[41,42]'
crawls 0 "${web[@]}" --max-pages 3
resumes 0 "${web[@]}" --max-pages 70
reported '[.pages, .all_pages]' '[67,70]'
same "$(logged 'map(select(.target != "/robots.txt")) | length')" 67
said 'with a higher --max-pages'
resumes 0 "${web[@]}" --max-pages 70
requested ''
rm a.*
ranks=2
crawls 0 {"$site","$second","$third"}/hang --max-time 0.3
reported .left 3
said '--max-time is up'
rm a.*

# kill_rank RANK PAGE: starts a crawl, and kills a rank once any asks for that page.
kill_rank() {
    pressmark crawl -o a.warc.gz --delay 0 --contact "gate-$2" "${web[@]}" 2>killed &
    local job=$!
    until [[ -e gate-$2 ]]; do
        kill -0 "$job" || fail "the crawl ended early: $(cat killed)"
        sleep 0.01
    done
    kill -KILL "$(cat "pid$1")"
    ! wait "$job" || fail 'the job outlived a rank'
}

# refused RANKS TEXT: no file is changed.
refused() {
    local ranks=$1
    cksum disk?/a.* >before
    (if ((ranks == 0)); then cd disk0; fi && resumes 1 "${web[@]}")
    said "$2"
    cksum disk?/a.* | diff before -
}

# Ranks that share no disk are killed, and then lose or mix up their parts.
mkdir disk0 disk1
kill_rank 0 $((20 + RANDOM % 50))
cp -r disk1 earlier
kill_rank 1 $((100 + RANDOM % 150))
refused 0 'a.warc.gz: 2 ranks crawled it; resume with mpirun -np 2'
refused 3 'a.warc.gz: 2 ranks crawled it'
mv disk1/a.rank1.warc.gz aside
refused 2 'rank 1: a.rank1.warc.gz: this part of the crawl is missing'
mv disk1 kept
mv aside kept/a.rank1.warc.gz
mv disk0 ours
mkdir disk0 disk1
resumes 0 "${web[@]}" --max-pages 1
rm -r disk0
mv ours disk0
refused 2 'rank 1: a.rank1.warc.gz: it is from another crawl'
rm -r disk1 kept

# A rank that has lost its last steps, as in a power failure, gets its links again.
mv earlier disk1
resumes 0 "${web[@]}" --load lib
same "$(urls_by_part | cut -d ' ' -f 2 | sort)" "$(grep '^http.*/web/' outcome0)"
same "$(pressmark export lib 2>err | jq -r .url | sort)" "$(grep '^http.*/web/' outcome0)"
rm -r disk?

# A part is made anew if the kill came before any page. On a shared disk each part is loaded once.
crawls 0 "$site/hang" --max-time 0.1
: >a.warc.gz
echo '<title>Meerkats</title><p>A meerkat keeps watch.' >1/index.html
resumes 0 "$second" --load lib
same "$(pressmark search lib meerkat --count)" 1
ranks=0 crawls 0 "$second"
resumes 1 "$second"
said 'one process crawled it; resume with pressmark crawl'
