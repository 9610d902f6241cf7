#!/bin/sh
# Shrinks each trace where it lies with GNU parallel, then plots the small copies together.
# Usage: export-parallel.sh SLIM_FOLDER PICTURE TRACE...
# To use other machines, put their logins in PARALLEL (PARALLEL='-S node1,node2 --workdir .');
# SLIM_FOLDER must then be on a file system that they share.
set -eu
slim=$1 picture=$2
shift 2
mkdir "$slim" # a new folder, so that no older export joins the picture
# Exit status 3 is an incomplete trace. Its export stays marked, and so does the picture.
# shellcheck disable=SC2016 # the inner shell expands these
parallel --halt soon,fail=1 --quote sh -c 'tracepeak export -q -j 1 "$1" -o "$2/${3%.json*}.json.gz" || [ $? = 3 ]' \
    sh '{}' "$slim" '{#}-{/}' ::: "$@"
tracepeak plot "$slim"/*.json.gz -o "$picture"
