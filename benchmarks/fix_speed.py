"""Times `factmend fix` in bulk against the correction paper's pipeline written plainly.

    python benchmarks/fix_speed.py LABELLED.jsonl[.gz]

Each side is a whole process, loading included. The plain side (BERT-large, then BART-large with 6 beams, fp32, row by
row) runs on a sample, and its time per row is scaled to the whole file. Its weights are not tuned, so it corrects the
rows that are labelled wrong and writes as many tokens as each has: the work that a perfect pair would do.
"""

import argparse
import time
from pathlib import Path

from timing import report, timed

from factmend.readers.files import read_labelled

IDENTIFIER, CORRECTOR = "google-bert/bert-large-uncased", "facebook/bart-large-cnn"  # bart-large's architecture


def run_plainly(file: Path, sample: int) -> float:
    """Seconds for each row, once the models are loaded."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoModelForTokenClassification, AutoTokenizer

    bert_tokenizer, bart_tokenizer = AutoTokenizer.from_pretrained(IDENTIFIER), AutoTokenizer.from_pretrained(CORRECTOR)
    bert = AutoModelForTokenClassification.from_pretrained(IDENTIFIER, num_labels=11, dtype=torch.float32)
    bart = AutoModelForSeq2SeqLM.from_pretrained(CORRECTOR, dtype=torch.float32)
    # Evenly spread over both verdicts and all lengths, so that a small sample stands for the file.
    rows = sorted(read_labelled(file), key=lambda row: (row.consistent, len(row.source)))
    started = time.perf_counter()
    with torch.no_grad():
        for row in (rows[int((nth + 0.5) * len(rows) / sample)] for nth in range(sample)):
            bert(**bert_tokenizer(row.source, row.summary, truncation=True, return_tensors="pt"))
            if not row.consistent:
                length = len(bart_tokenizer(row.summary)["input_ids"])
                inputs = bart_tokenizer(row.source, row.summary, truncation=True, return_tensors="pt")
                bart.generate(**inputs, num_beams=6, min_length=length, max_length=length + 1)
    return (time.perf_counter() - started) / sample


def compare(file: Path, sample: int) -> dict[str, float]:
    rows = len(read_labelled(file))
    ours, memory, _ = timed("-m", "factmend", "fix", "--input", file)
    sampled, _, printed = timed(__file__, file, "--sample", sample, "--plain-side")
    plain = sampled + float(printed) * (rows - sample)
    return {"rows": rows, "seconds": ours, "peak_gb": memory, "plain_seconds": plain, "times_faster": plain / ours}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sample", type=int, default=20, help="rows that the plain side runs")
    parser.add_argument("--plain-side", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.plain_side:
        print(run_plainly(options.file, options.sample))
    else:
        report(compare(options.file, options.sample))
