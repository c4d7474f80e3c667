PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint setup

demo: $(READY)
	$(BIN)/factmend fix docs/examples/chat.txt --summary-file docs/examples/summary.txt

test: $(READY)
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,server]"
	$(BIN)/python -c "import en_core_web_sm" 2>/dev/null \
		|| $(BIN)/python -m spacy download en_core_web_sm 2>.venv/spacy-download.log \
		|| $(MAKE) spacy-model-from-conda
	touch $@

# `spacy download` needs GitHub. Where that is out of reach, conda-forge has the same model.
.PHONY: spacy-model-from-conda
spacy-model-from-conda:
	@command -v micromamba >/dev/null || { tail -n 1 .venv/spacy-download.log; echo "Cannot download spaCy's model."; exit 1; }
	micromamba create --yes --quiet --no-deps --prefix "$(CURDIR)/.venv/conda" --channel conda-forge spacy-model-en_core_web_sm=3.8
	find .venv/conda -maxdepth 4 -name 'en_core_web_sm*' -prune \
		-exec cp -R {} "$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')" \;
	rm -rf .venv/conda
