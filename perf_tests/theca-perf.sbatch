#!/usr/bin/env bash
# Runs Theca's perf tests on one node of a Slurm cluster, with the mpi suite on two of its GPUs.
# Submit it where theca-perf is on the PATH: sbatch theca-perf.sbatch
#SBATCH --job-name=theca-perf
#SBATCH --nodes=1
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=16
#SBATCH --gpus-per-node=2
#SBATCH --mem=128G
#SBATCH --time=30
set -euo pipefail

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
results=theca-perf-$SLURM_JOB_ID.json
theca-perf run --mpi "srun --cpus-per-task=$SLURM_CPUS_PER_TASK" --out "$results"
theca-perf table "$results"
