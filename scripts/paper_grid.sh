#!/usr/bin/env bash
# Trains every model of the correction paper and writes its tables. Run it again to resume.
#
#   scripts/paper_grid.sh runs/paper experiment=paper   the paper's grid, each corpus by itself; needs a GPU
#   CORPORA=both scripts/paper_grid.sh runs/base        base size, 30 minutes a model
#
# Further arguments go to train.py. EVAL holds more for eval.py, such as "file=labelled/ limit=200".
set -euo pipefail
cd "$(dirname "$0")/.."
root=$1
shift

for corpus in ${CORPORA:-samsum dialogsum}; do
  train() { python train.py "data=$corpus" "model=$1" "output=$root/$corpus/$2" "${@:3}"; }
  for model in {token,joint,generative_tag,generative_list}_identifier {tag,list,fec}_corrector summarizer; do
    train "$model" "$model" "$@"
  done
  for model in ${COMBINED:-token_identifier joint_identifier generative_tag_identifier tag_corrector}; do
    case $model in token* | joint*) labels='model.types=[other]' ;; *) labels=model.typed=false ;; esac
    train "$model" "${model}_combined" "$labels" "$@"
  done
  python eval.py "models=$root/$corpus" "data=$corpus" data/corruption=paper ${EVAL:-} \
    'table=[identification,correction,overall,labels,iterations,drafts,controls]'
done
