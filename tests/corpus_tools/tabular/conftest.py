import pytest

from corpus_tools.errors import InputError
from corpus_tools.patterns import find
from corpus_tools.tabular import read_table
from corpus_tools.tabular.options import Expected, ReadOptions

LABELS, NUMBERS = frozenset({"arm", "task"}), frozenset({"score"})


class Files:
    """Reads files as a study would whose labels are arm and task, whose metric is score, and whose SQL uses `used`."""

    def __init__(self, root):
        self.root = root
        self.warnings = []
        self.expected = Expected(LABELS, NUMBERS, LABELS | NUMBERS | {"used"})

    def write(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def table(self, *patterns, **options):
        matches = [match for pattern in patterns for match in find(self.root, pattern)]
        return read_table(self.root, matches, ReadOptions(**options), self.expected, self.warnings.append)

    def read(self, content, name="t.csv", **options):
        self.write(name, content)
        return self.table(name, **options).to_pydict()

    def refusal(self, content, name="t.csv", **options):
        with pytest.raises(InputError) as refused:
            self.read(content, name, **options)
        return str(refused.value).replace(f"{self.root}/", "")


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)
