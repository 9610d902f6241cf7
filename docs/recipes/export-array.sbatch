#!/bin/sh
#SBATCH --job-name=tracepeak-export
#SBATCH --cpus-per-task=1
#SBATCH --time=00:20:00
# Task N shrinks the traces on lines N, N + 1000, ... of LIST into SLIM_FOLDER, since Slurm allows about
# 1,000 tasks in an array. Make the folder anew first, so that no older export joins the picture.
# Usage: sbatch --array=1-TASKS export-array.sbatch LIST SLIM_FOLDER, with TASKS the lines of LIST, or 1000 if more
set -eu
list=$1 slim=$2
mkdir -p "$slim"
line=$SLURM_ARRAY_TASK_ID
while trace=$(sed -n "${line}p" "$list") && [ -n "$trace" ]; do
    name=$(basename "$trace")
    # The handler's names differ already, and say which files are one worker's cycles.
    case $name in
    *.[0-9]*.pt.trace.json*) ;;
    *) name=$line-$name ;;
    esac
    # Exit status 3 is an incomplete trace. Its export stays marked, and so does the picture.
    tracepeak export -q "$trace" -o "$slim/${name%.json*}.json.gz" || [ $? = 3 ]
    line=$((line + 1000))
done
