import threading

import pytest
from tiktoken import registry

from corpus_tools import tokens
from corpus_tools.errors import InputError
from corpus_tools.tokens import token_counter
from tests.vocabulary import install


@pytest.fixture(autouse=True)
def made_up(monkeypatch):
    install(monkeypatch)


@pytest.mark.parametrize(("text", "count"), [("", 0), ("the cat sat", 3), ("the xyz", 5), ("é", 2), ("\ud800", 3)])
def test_counts(text, count):
    assert token_counter()(text) == count


def test_special_token_text_is_text():
    assert token_counter()("<|endoftext|>") == len("<|endoftext|>")


def test_unknown_encoding():
    with pytest.raises(InputError, match="Did you mean 'o200k_base'"):
        token_counter("o200k-base")


def test_a_failed_download_says_how_to_supply_the_vocabulary(monkeypatch):
    def offline():
        raise ConnectionError

    monkeypatch.setitem(registry.ENCODING_CONSTRUCTORS, "remote", offline)
    with pytest.raises(InputError, match="TIKTOKEN_CACHE_DIR"):
        token_counter("remote")


def test_a_download_that_hangs_is_given_up(monkeypatch):
    released = threading.Event()
    monkeypatch.setitem(registry.ENCODING_CONSTRUCTORS, "remote", released.wait)
    monkeypatch.setattr(tokens, "LOAD_SECONDS", 0.01)
    try:
        with pytest.raises(InputError, match="TIKTOKEN_CACHE_DIR"):
            token_counter("remote")
    finally:
        released.set()
