#!/bin/bash
# One job on nodes with four AMD MI250X cards and 56 free cores. A card has two dies, each of which
# is a GPU of its own, so a node takes eight ranks:
#
#     sbatch slurm-amd.sh hmc run.cfg
#
# Add your site's account, partition and modules, and put lqcd on the PATH. For a chain of jobs,
# copy the directives and the launch line into slurm-chain.sh, and give that --set device.type=gpu.
# This script has been tested only against a mock of Slurm.
#SBATCH --job-name=lqcd
#SBATCH --time=02:00:00
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=7
set -euo pipefail

# Halos pass through host memory, so each rank should have the GPU that is nearest to its cores.
launch=(srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --gpus-per-task=1 --gpu-bind=closest lqcd)

exec "${launch[@]}" "$@" --set device.type=gpu
