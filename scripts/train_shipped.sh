#!/usr/bin/env bash
# Trains and calibrates the shipped editor and its reviewer, into OUTPUT/editor. Run it again to resume.
set -euo pipefail
output=${1:?usage: train_shipped.sh OUTPUT LABELLED_SETS} sets=${2:?usage: train_shipped.sh OUTPUT LABELLED_SETS}

factmend train experiment=shipped_rules output="$output/rules"
factmend train experiment=shipped start_from="$output/rules" output="$output/written"
factmend train experiment=reviewer output="$output/reviewer"
mkdir -p "$output/editor/reviewer"
cp "$output"/written/checkpoint/* "$output/editor"
cp "$output"/reviewer/checkpoint/* "$output/editor/reviewer"
factmend calibrate checkpoint="$output/editor" file="$sets" split=dev limit=200
