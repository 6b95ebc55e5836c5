#!/bin/bash
# Three hosts, as network namespaces that talk TCP, each with a disk that the others cannot see. A
# rank is killed during a load, and at each step of a commit.
if [[ ! ${IS_SANDBOXED:-} ]]; then
    sandbox=(unshare --user --map-root-user --net --mount --uts)
    "${sandbox[@]}" sh -c 'mount -t tmpfs none /run && ip link add hub type bridge && ip link add wire type veth' ||
        { echo 'skipped: this needs iproute2, and the right to make namespaces' && exit 77; }
    IS_SANDBOXED=1 exec "${sandbox[@]}" bash "$0"
fi
# shellcheck source=tests/cluster/common.sh
. "$(dirname "$0")/common.sh"

mount -t tmpfs none /run
ip link set lo up
ip link add hub type bridge
ip address add 10.77.0.1/24 dev hub
ip link set hub up
mkdir disk
for host in 10 11 12; do
    mkdir -p "disks/$host/in"
    ip netns add "$host"
    ip link add "to$host" type veth peer name wire netns "$host"
    ip link set "to$host" master hub up
    ip -n "$host" address add "10.77.0.$host/24" dev wire
    ip -n "$host" link set wire up
    ip -n "$host" link set lo up
    echo "10.77.0.$host slots=1" >>hosts
done

# What mpirun takes for ssh.
cat >agent <<END
#!/bin/bash
host=\${1##*.} && shift
exec ip netns exec "\$host" unshare --mount --uts bash -c "hostname host\$host &&
    mount --bind '$work/disks/\$host' '$work/disk' && mount -t tmpfs none '$work/disks' && \$*"
END
# Notes the process of each rank, and makes the one that is named VICTIM mortal.
cat >rank <<END
#!/bin/bash
echo \$\$ >"$work/pid\$PMIX_RANK"
[[ \$PMIX_RANK != "\$VICTIM" ]] || export LD_PRELOAD='$work/die.so'
exec '$PRESSMARK-mpi' "\$@"
END
chmod +x agent rank
${CC:-cc} -D_GNU_SOURCE -shared -fPIC -o die.so "$SOURCE_DIR/tests/cluster/die.c"
export OMPI_MCA_btl=self,tcp OMPI_MCA_plm_rsh_agent=$work/agent OMPI_MCA_plm_rsh_no_tree_spawn=1
export ASAN_OPTIONS=verify_asan_link_order=0 VICTIM=none DIE_AT=0
[[ ! ${PRESSMARK_LONG:-} ]] || export DIE_ANYWHERE=1
ranks=3
pressmark() { "${launch[@]}" -np "$ranks" --hostfile hosts "$work/rank" "$@"; }
state() { pressmark export disk/lib 2>/dev/null | jq -c 'del(.source_file, .loaded_at)' | cksum; }
expected() { alone export lib 2>/dev/null | jq -c 'del(.source_file, .loaded_at)' | cksum; }

# Each host has a file of its own, and a copy of one that all have.
for host in 10 11 12; do
    rows "${host}000" "${host}999" | tee -a all.jsonl >"disks/$host/in/own.jsonl"
    rows 1 30000 | tee copy.jsonl >"disks/$host/in/shared.jsonl"
done
sed -i 's/"r/"own/' all.jsonl disks/*/in/own.jsonl
exits 0 load disk/lib disk/in --json
same "$(jq -c '[.added, .duplicate, .files_read]' out)" '[33000,0,4]'
same "$(echo disks/*/lib/{db,rank-*/db} | tr ' ' '\n' | sort | paste -sd ' ')" \
    'disks/10/lib/db disks/11/lib/rank-1/db disks/12/lib/rank-2/db'
alone load lib all.jsonl copy.jsonl 2>/dev/null
same "$(pressmark search disk/lib w3 w62 --format trec)" "$(alone search lib w3 w62 --format trec)"
before=$(expected)
same "$(state)" "$before"

# A copy that has differed for a while leaves nothing behind.
echo 'second' >disks/11/in/note.txt && echo 'first' >disks/10/in/note.txt
exits 0 load disk/notes disk/in/note.txt
same "$(pressmark search disk/notes second --format ids)" "rank-1:$work/disk/in/note.txt"
echo 'third' | tee disks/{10,11}/in/note.txt >/dev/null
exits 0 load disk/notes disk/in/note.txt --prune
same "$(pressmark export disk/notes 2>/dev/null | jq -r .text)" third

mkfifo pipe
pressmark load disk/lib - <pipe &>/dev/null &
{
    rows 100000 200000
    kill -KILL "$(cat pid2)"
} >pipe
! wait $! || fail 'the load outlived its rank'
same "$(state)" "$before"

# survives_kills RANK COMMAND...: the library is as before or as after, whenever the rank dies.
survives_kills() {
    local victim=$1 step outcomes=
    shift
    cp -a disks saved
    for ((step = 1; ; step++)); do
        VICTIM=$victim DIE_AT=$step pressmark "$@" &>/dev/null && break
        case $(state) in
        "$before") outcomes+=o ;;
        "$after") outcomes+=n ;;
        *) fail "neither state, after step $step of rank $victim" ;;
        esac
        exits 0 optimize disk/lib
        exits 0 check disk/lib
        rm -r disks/* && cp -a saved/* disks
    done
    [[ $outcomes =~ ^o+n+$ ]] || fail "rank $victim died with these old and new states: $outcomes"
    same "$(state)" "$after"
    rm -r disks/* && mv saved/* disks && rmdir saved
    echo "rank $victim, $1: $outcomes"
}

rows 29000 31000 | sed 's/long/short/' >late.jsonl
alone load lib late.jsonl --replace 2>/dev/null
after=$(expected)
survives_kills 0 load disk/lib late.jsonl --replace
survives_kills 2 load disk/lib late.jsonl --replace
