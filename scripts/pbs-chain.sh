#!/bin/bash
# Runs lqcd hmc, and submits itself again for as long as a job ends only for lack of time:
#
#     qsub -v INPUT=run.cfg pbs-chain.sh
#
# Copy it and edit the lines below, since other options given to qsub reach only the first job.
# To end the chain, use qdel or a stop file. After any failure, submit it again as it is.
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
output=$(mktemp)
trap 'rm -f "$output"' EXIT
trap '' TERM USR1 # the ranks get these too, and need the time to save

"${launch[@]}" hmc "${INPUT:?submit this with -v INPUT=run.cfg}" --set "hmc.walltime=$walltime" |
    tee "$output"
status=$?
if grep -qE '^paused \((wall time|SIGUSR1)\)' "$output"; then
    qsub -v "INPUT=$INPUT" "$0" || exit
fi
exit "$status"
