"""Times `factmend summarize` against the clarification paper's pipeline written plainly in fp32.

    python benchmarks/summarize_speed.py ARTICLES.jsonl[.gz] [--count 10] [--sample 1]

Each side is a whole process, loading included, and asks nothing. The plain side runs on the articles of middling
length, and its time for each is scaled to them all. It samples, decodes greedily, merges, builds the entailment graph,
and scores every sentence of every sample against every sentence of the article.
"""

import argparse
import tempfile
import time
from itertools import islice, permutations, product
from pathlib import Path

from timing import report, timed

from factmend.readers.files import read_rows, write_rows
from factmend.text.sentences import split_sentences


def run_plainly(articles: list[str]) -> float:
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("facebook/bart-large-cnn")
    bart = AutoModelForSeq2SeqLM.from_pretrained("facebook/bart-large-cnn", dtype=torch.float32)
    nli = CrossEncoder("cross-encoder/nli-deberta-v3-large", model_kwargs={"dtype": torch.float32})
    embedder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    started = time.perf_counter()
    for article in articles:
        inputs = tokenizer(article, truncation=True, max_length=1024, return_tensors="pt")
        sampled = bart.generate(**inputs, num_beams=1, do_sample=True, top_p=0.88, top_k=0, num_return_sequences=8)
        written = (*sampled, *bart.generate(**inputs, num_beams=1))
        *samples, greedy = (tokenizer.decode(tokens, skip_special_tokens=True) for tokens in written)
        vectors = embedder.encode(samples, normalize_embeddings=True)
        pool = [text for nth, text in enumerate(samples) if not (vectors[:nth] @ vectors[nth] >= 0.92).any()]
        claims = [sentence.text for text in (*pool, greedy) for sentence in split_sentences(text)]
        nli.predict([*permutations(pool, 2)] or [(greedy, greedy)])
        nli.predict(list(product((sentence.text for sentence in split_sentences(article)), claims)))
    return (time.perf_counter() - started) / len(articles)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--sample", type=int, default=1, help="articles that the plain side runs")
    parser.add_argument("--plain-side", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    articles = sorted((row["article"] for row in islice(read_rows(options.file), options.count)), key=len)
    if options.plain_side:
        print(run_plainly(articles[(len(articles) - options.sample) // 2 :][: options.sample]))
        raise SystemExit
    with tempfile.TemporaryDirectory() as folder:
        write_rows(Path(folder, "rows.jsonl"), ({"source": article} for article in articles))
        ours, memory, _ = timed("-m", "factmend", "summarize", "--input", Path(folder, "rows.jsonl"))
    sizes = ("--count", options.count, "--sample", options.sample)
    sampled, _, printed = timed(__file__, options.file, *sizes, "--plain-side")
    plain = sampled + float(printed) * (len(articles) - options.sample)
    times = {"seconds": ours, "plain_seconds": plain, "times_faster": plain / ours}
    report({"articles": len(articles), "peak_gb": memory, **times})
