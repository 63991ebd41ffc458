import hashlib

import pytest

from corpus_tools.at_hand import AtHand
from corpus_tools.tabular.text import read_bytes


@pytest.mark.parametrize(("content", "is_kept"), [(b"a\r\n\x1a1", True), (b"a" * 20_000, False)])
def test_a_small_file_is_parsed_as_it_was_fingerprinted(tmp_path, content, is_kept):
    (file := tmp_path / "a.csv").write_bytes(content)
    files = AtHand()
    assert files.fingerprint(str(file))[0] == hashlib.sha256(content).hexdigest()
    file.write_bytes(b"later")
    with files.offered():
        assert read_bytes(str(file), 10**6) == (content if is_kept else b"later")
    assert (str(file) in files.used, read_bytes(str(file), 10**6)) == (is_kept, b"later")
