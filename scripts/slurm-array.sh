#!/bin/bash
# Shares one list of configurations among the tasks of a job array:
#
#     sbatch --array=1-8 slurm-array.sh invert prop.cfg
#
# A task that runs out of time submits itself again. Copy this file and edit the lines below, since
# other options given to sbatch reach only the first jobs. After any failure, submit the whole
# array again: finished work is skipped.
#SBATCH --job-name=lqcd
#SBATCH --time=04:00:00
#SBATCH --ntasks=1
#SBATCH --gpus-per-node=1
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail
launch=(srun lqcd)

task=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}
export LQCD_PARTS=${LQCD_PARTS:-$SLURM_ARRAY_TASK_COUNT} # a task that is submitted again is alone
if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN >= SLURM_ARRAY_TASK_COUNT)); then
    echo "the array must be one unbroken range, such as 1-8" >&2
    exit 2
fi
part=$(((task + LQCD_PARTS - 1) % LQCD_PARTS + 1))

# Slurm before 23.02 does not tell a job its end.
end=${SLURM_JOB_END_TIME:-$(SLURM_TIME_FORMAT=%s squeue -h -j "${SLURM_ARRAY_JOB_ID}_$task" -o %e)}
output=$(mktemp)
trap 'rm -f "$output"' EXIT
trap '' TERM USR1 # the ranks get these too, and need the time to save

SLURM_JOB_END_TIME=$end "${launch[@]}" "$@" --part "$part/$LQCD_PARTS" | tee "$output"
status=$?
if grep -qE '^paused \((wall time|SIGUSR1)\)' "$output"; then
    sbatch --array="$task" "$0" "$@" || exit
fi
exit "$status"
