#!/bin/bash
# Runs lqcd, and submits itself again for as long as a job ends only for lack of time:
#
#     sbatch slurm-chain.sh hmc run.cfg
#
# Copy it and edit the lines below, since options given to sbatch reach only the first job.
# To end the chain, use scancel or a stop file. After any failure, submit it again as it is.
#SBATCH --job-name=lqcd
#SBATCH --time=24:00:00
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail
launch=(srun lqcd)

# Slurm before 23.02 does not tell a job its end.
end=${SLURM_JOB_END_TIME:-$(SLURM_TIME_FORMAT=%s squeue -h -j "$SLURM_JOB_ID" -o %e)}
output=$(mktemp)
trap 'rm -f "$output"' EXIT
trap '' TERM USR1 # the ranks get these too, and need the time to save

SLURM_JOB_END_TIME=$end "${launch[@]}" "$@" | tee "$output"
status=$?
if grep -qE '^paused \((wall time|SIGUSR1)\)' "$output"; then
    sbatch "$0" "$@" || exit
fi
exit "$status"
