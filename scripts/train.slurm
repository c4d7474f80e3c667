#!/usr/bin/env bash
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --time=04:00:00
# Submit it again to resume. `runs/` and FACTMEND_CACHE must be on a disk that all nodes share.
set -euo pipefail
team=(trainer.strategy=ddp trainer.devices=4 "trainer.num_nodes=$SLURM_NNODES")

srun factmend train experiment=paper model=joint_identifier data=samsum output=runs/identifier "${team[@]}"
srun factmend eval identifier=runs/identifier data=samsum output=runs/identifier/test "${team[@]}"
srun factmend predict identifier=runs/identifier input=rows.jsonl output=results.jsonl "${team[@]}"
