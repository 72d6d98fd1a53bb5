#!/bin/bash
# Runs lqcd hmc, and submits itself again for as long as a job ends only for lack of time:
#
#     qsub -v INPUT=run.cfg pbs-chain.sh
#
# Copy it and edit the lines below, since other options given to qsub reach only the first job.
# To pause a job and go on in the next, use qsig -s SIGUSR1. To end the chain without losing work,
# use a stop file: after qdel, mpirun may kill the ranks before they have saved. After any failure,
# submit it again as it is.
#PBS -N lqcd
#PBS -l walltime=24:00:00
#PBS -l select=1:ngpus=4:mpiprocs=4
#PBS -j oe
#PBS -r y
set -uo pipefail
launch=(mpirun lqcd)
export HWLOC_COMPONENTS=-opencl # an OpenCL driver within mpirun can swallow its signals

walltime=$(sed -n 's/^#PBS -l walltime=//p' "$0")
cd "$PBS_O_WORKDIR" || exit
input=${INPUT:?submit this with -v INPUT=run.cfg}
output=$(mktemp)
trap 'rm -f "$output"' EXIT

# mpirun answers SIGTERM by killing the ranks, and passes SIGUSR1 on. So both become SIGUSR1.
deleted=
trap 'deleted=yes; kill -USR1 "$launcher"' TERM
trap 'kill -USR1 "$launcher"' USR1
exec 3> >(trap '' TERM USR1 && exec tee "$output")
copier=$!
"${launch[@]}" hmc "$input" --set "hmc.walltime=$walltime" >&3 &
launcher=$!
exec 3>&-
while kill -0 "$launcher" 2>/dev/null; do # a signal interrupts the wait
    wait "$launcher"
done
wait "$launcher"
status=$?
wait "$copier"
if [[ ! $deleted ]] && grep -qE '^paused \((wall time|SIGUSR1)\)' "$output"; then
    qsub -v "INPUT=$input" "$0" || exit
fi
exit "$status"
