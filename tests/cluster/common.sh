# shellcheck shell=bash
# Sourced by the tests of pressmark-mpi. pressmark() runs on $ranks ranks, and alone() on none.
# shellcheck source=tests/command/common.sh
. "$SOURCE_DIR/tests/command/common.sh"

command -v mpirun >/dev/null || { echo 'skipped: there is no mpirun' && exit 77; }
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Ranks of one host need no network, and a job that fails needs no time to die.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_MCA_plm_rsh_agent=
# Telling Open MPI's leaks from ours takes whole stacks, and so seconds for each job.
export LSAN_OPTIONS=detect_leaks=0
[[ ! ${PRESSMARK_LONG:-} ]] ||
    LSAN_OPTIONS="suppressions=$SOURCE_DIR/tests/cluster/leaks.txt print_suppressions=0 fast_unwind_on_malloc=0"

launch=(mpirun --quiet --oversubscribe --bind-to none)
ranks=2
pressmark() { "${launch[@]}" -np "$ranks" "$PRESSMARK-mpi" "$@"; }
alone() { "$PRESSMARK" "$@"; }
exec </dev/null # or mpirun would read it
