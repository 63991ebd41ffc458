"""Writes each table that Plotly ships in six formats, and counts the tokens. Only counts and fingerprints are kept."""

import csv
import gzip
import hashlib
import io
import json
from collections.abc import Callable
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import yaml
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from corpus_tools.tokens import token_counter

CORPUS = Path(__file__).parent / "corpus"
TABLES = ("carshare", "election", "experiment", "gapminder", "iris", "medals", "stocks", "tips", "wind")
ENCODINGS = ("o200k_base", "cl100k_base")
# Each of these gives its text back exactly. Those that drop spaces or brackets would flatter some formats.
OPEN_TOKENIZERS = {
    "SmolLM2": ("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"),
    "Pythia": ("EleutherAI/pythia-70m", "a39f36b100fe8a5377810d56c3f4789b9c53ac42"),
    "GPT-2": ("openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e"),
}

Rows = list[dict]


def as_csv(rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list(rows[0]), *(row.values() for row in rows)])
    return text.getvalue()


def as_markdown(rows: Rows) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def as_xml(rows: Rows) -> str:
    root = ElementTree.Element("rows")
    for row in rows:
        element = ElementTree.SubElement(root, "row")
        for name, value in row.items():
            ElementTree.SubElement(element, name).text = str(value)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode")


FORMATS: dict[str, Callable[[Rows], str]] = {
    "CSV": as_csv,
    "Markdown": as_markdown,
    "JSON": lambda rows: json.dumps(rows, ensure_ascii=False, separators=(",", ":")),
    "YAML": lambda rows: yaml.safe_dump(rows, allow_unicode=True, sort_keys=False),
    "Indented JSON": lambda rows: json.dumps(rows, ensure_ascii=False, indent=2),
    "XML": as_xml,
}


def typed(cell: str) -> int | float | str:
    for number in (int, float):
        try:
            return number(cell)
        except ValueError:
            continue
    return cell


def open_counter(path: str) -> Callable[[str], int]:
    tokenizer = Tokenizer.from_file(path)

    def count(text: str) -> int:
        ids = tokenizer.encode(text, add_special_tokens=False).ids
        if tokenizer.decode(ids, skip_special_tokens=False) != text:
            raise ValueError(f"{path} does not give the text back")
        return len(ids)

    return count


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def main() -> None:
    counters = {name: token_counter(name) for name in ENCODINGS}
    tokenizers = [{"tokenizer": name, "source": "tiktoken", "version": version("tiktoken")} for name in ENCODINGS]
    for name, (repository, revision) in OPEN_TOKENIZERS.items():
        counters[name] = open_counter(hf_hub_download(repository, "tokenizer.json", revision=revision))
        tokenizers.append({"tokenizer": name, "source": repository, "version": revision})

    tables, counts = [], []
    for name in TABLES:
        source = gzip.decompress((files("plotly") / "package_data" / "datasets" / f"{name}.csv.gz").read_bytes())
        records = csv.DictReader(io.StringIO(source.decode()))
        rows = [{column: typed(cell) for column, cell in record.items()} for record in records]
        tables.append({"dataset": name, "records": len(rows), "fields": len(rows[0]), "sha256": sha256(source)})
        for form, write in FORMATS.items():
            text = write(rows).rstrip("\n")
            written = {"dataset": name, "format": form, "bytes": len(text.encode()), "sha256": sha256(text.encode())}
            counts += [{"tokenizer": label, **written, "tokens": count(text)} for label, count in counters.items()]

    CORPUS.mkdir(exist_ok=True)
    for name, rows in {"counts": counts, "datasets": tables, "tokenizers": tokenizers}.items():
        (CORPUS / f"{name}.csv").write_bytes(as_csv(rows).encode())


if __name__ == "__main__":
    main()
