#!/bin/sh
#SBATCH --job-name=tracepeak-export
#SBATCH --cpus-per-task=1
#SBATCH --time=00:20:00
# Task N shrinks the trace on line N of LIST into SLIM_FOLDER.
# Usage: sbatch --array=1-"$(wc -l < LIST)" export-array.sbatch LIST SLIM_FOLDER
set -eu
list=$1 slim=$2
trace=$(sed -n "${SLURM_ARRAY_TASK_ID}p" "$list")
name=$(basename "$trace")
mkdir -p "$slim"
# Exit status 3 is an incomplete trace. Its export stays marked, and so does the picture.
tracepeak export -q "$trace" -o "$slim/$SLURM_ARRAY_TASK_ID-${name%.json*}.json.gz" || [ $? = 3 ]
