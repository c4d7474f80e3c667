"""Tiny real models with random weights, and short runs of the real trainer on them."""

import json
import os
import socket
import threading
from pathlib import Path

import pytest
import torch
import uvicorn
from hypothesis import settings
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import BartConfig, BartForConditionalGeneration, BertConfig, BertModel, PreTrainedTokenizerFast

from factmend.cli.app import main
from factmend.cli.configured import read_config
from factmend.models.checkpoint import MODELS
from factmend.models.rewriter import Seq2SeqModel
from factmend.server.app import create_app
from factmend.server.settings import ServerSettings
from factmend.training.preparation import DataSettings, parsed_split
from factmend.training.run import TrainingSettings, train

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "docs" / "examples"
DEMO_TEXT = [
    text
    for line in (ROOT / "data_prep/demo/train.jsonl").read_text().splitlines()
    for text in json.loads(line).values()
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["FACTMEND_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("FACTMEND_DATA", None)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    specials = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    tokenizer.train_from_iterator(DEMO_TEXT, trainers.WordPieceTrainer(special_tokens=list(specials.values())))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    torch.manual_seed(0)
    size = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 128}
    folder = tmp_path_factory.mktemp("bert")
    BertModel(BertConfig(vocab_size=tokenizer.get_vocab_size(), **size)).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **specials).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_bart(tmp_path_factory):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    specials = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>"}
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(
        DEMO_TEXT, trainers.BpeTrainer(special_tokens=list(specials.values()), initial_alphabet=alphabet)
    )
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    torch.manual_seed(0)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 128}
    size = {f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in sizes.items()}
    folder = tmp_path_factory.mktemp("bart")
    config = BartConfig(vocab_size=tokenizer.get_vocab_size(), d_model=64, **size)
    BartForConditionalGeneration(config).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **specials).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_overrides(tiny_bert, tiny_bart):
    def overrides(kind, *more):
        base = tiny_bart if issubclass(MODELS[kind], Seq2SeqModel) else tiny_bert
        quick = ["trainer.enable_progress_bar=false", "trainer.accelerator=cpu", "trainer.log_every_n_steps=1"]
        return [f"model={kind}", f"model.base={base}", "data=demo", *quick, *more]

    return overrides


@pytest.fixture(scope="session")
def train_tiny(tiny_overrides):
    return lambda kind, *more: train(TrainingSettings.read(read_config("train", tiny_overrides(kind, *more))))


@pytest.fixture(scope="session")
def memorised(train_tiny, tmp_path_factory):
    """For each kind of model, a checkpoint that knows the first eight corrupted training rows by heart."""
    folders = {}

    def checkpoint(kind):
        by_heart = ["data.max_rows=8", "data.fresh_each_epoch=false", "trainer.max_epochs=150", "model.lora_rank=0"]
        fast = ["model.learning_rate=5e-3", "model.freeze_embeddings=false", "trainer.limit_val_batches=0"]
        if kind not in folders:
            folders[kind] = train_tiny(kind, *by_heart, *fast, f"output={tmp_path_factory.mktemp(kind)}")
        return folders[kind]

    return checkpoint


@pytest.fixture(scope="session")
def demo_data():
    return DataSettings.read(read_config("train", ["data=demo"])["data"])


@pytest.fixture(scope="session")
def demo_pairs(demo_data):
    return parsed_split(demo_data, "train")


@pytest.fixture
def run(capsys):
    """Run the command line in this process, and return its exit status, output and errors."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def serve():
    """Start a real server on a free loopback port, and return its address."""
    started = []

    def start(mender, summarizer, **settings):
        app = create_app(mender, summarizer, ServerSettings(**settings))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=1))
        listener = socket.create_server(("127.0.0.1", 0))
        started.append((server, threading.Thread(target=server.run, args=([listener],), daemon=True)))
        started[-1][1].start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    yield start
    for server, thread in started:
        server.should_exit = True
        thread.join()
