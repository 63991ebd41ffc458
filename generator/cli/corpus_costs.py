"""The commands that count tokens and price them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corpus_tools.errors import InputError, Located
from corpus_tools.tokens import DEFAULT_ENCODING

from .console import say, warn
from .table_options import Files, ReaderName, Settings, check_files, pairs, print_table, read_options, validated

if TYPE_CHECKING:
    import pyarrow as pa

    from corpus_tools.prices import Pricing
    from corpus_tools.tabular.options import ReadOptions

app = typer.Typer()


@app.command()
def count(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Text files, or tables with --column.")],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Count each cell of this column, in place of whole files.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column to print beside the counts. Repeat it for more.")
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="The tiktoken encoding.")] = DEFAULT_ENCODING,
    reader: Annotated[
        str | None, typer.Option(metavar="NAME", help="The tables' format, where the extension does not give it.")
    ] = None,
    settings: Settings = None,
) -> None:
    """Print as CSV the tokens of each file or cell, with the encoding, tiktoken's version and the file's SHA-256."""
    import pyarrow as pa

    from corpus_tools.counts import count_column, count_files

    check_files(files)
    if column is None:
        if keep or reader or settings:
            raise InputError("--keep, --reader and --set are for counting a column", fix="Name it with --column.")
        print_table(count_files(files, encoding))
        return
    options = read_options([], reader, settings)
    print_table(pa.concat_tables([count_column(file, column, keep or (), encoding, options, warn) for file in files]))


@app.command()
def price(
    files: Files,
    card: Annotated[Path | None, typer.Option(metavar="FILE", help="A dated rate card, in YAML.")] = None,
    weights: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="In place of a card: weights of input, cache_write, cache_read and output, such as 1,1.25,0.1,5, "
            "or some of them by name, such as input=1,output=5.",
        ),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The new column's name. By default cost, or weighted.")
    ] = None,
    model_column: Annotated[str, typer.Option(metavar="NAME", help="The column that names the model.")] = "model",
    as_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Price every row as this model of the card.")
    ] = None,
    tokens: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND=COLUMN", help="The column for a kind of token, such as input=input_tokens."),
    ] = None,
    assume_zero: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="A kind of token whose missing counts mean none.")
    ] = None,
    reader: ReaderName = None,
    settings: Settings = None,
) -> None:
    """Print a table of tokens as CSV with its cost added, in total and for each kind of token."""
    from corpus_tools.prices import Pricing, apply_pricing
    from corpus_tools.rate_cards import load_rate_card

    choices = {
        "card": None if card is None else str(card),
        "weights": None if weights is None else _weights(weights),
        "column": column,
        "model_column": model_column,
        "as_model": as_model,
        "tokens": pairs(tokens, "--tokens"),
        "assume_zero": assume_zero or [],
    }
    pricing = validated(Pricing, choices)
    rates = load_rate_card(card) if card else None
    rows = _with_counts_as_numbers(files, read_options(files, reader, settings), pricing)
    source = files[0] if len(files) == 1 else f"the table of {len(files):,} files"
    with Located(source):
        priced = apply_pricing(rows, pricing, card, lambda warning: warn(warning.at(source)))
    if rates:
        say(f"Priced in {rates.currency} at the rates of {rates.date}.")
    print_table(priced)


def _weights(text: str) -> dict[str, str] | list[str]:
    return pairs(text.split(","), "--weights") if "=" in text else text.split(",")


def _with_counts_as_numbers(files: list[Path], options: "ReadOptions", pricing: "Pricing") -> "pa.Table":
    """The other columns of a plain table are passed on as they were typed."""
    from corpus_tools.errors import ignore
    from corpus_tools.patterns import Match
    from corpus_tools.readers import reader_names
    from corpus_tools.tabular.options import Expected
    from corpus_tools.tabular.read import read_table
    from corpus_tools.verbatim import read_verbatim

    counts = frozenset(pricing.token_columns.values())
    expected = Expected(numbers=counts, named=counts | {pricing.model_column})
    matches = [Match(file.as_posix(), {}) for file in files]
    if options.reader in reader_names():
        return read_table(Path(), matches, options, expected, warn)
    typed = read_table(Path(), matches, options.model_copy(update={"duplicates": "keep"}), expected, warn)
    named = expected.named.intersection(typed.column_names)
    rows = read_verbatim(files, options, named, ignore)
    for name in counts & named:
        rows = rows.set_column(rows.column_names.index(name), name, typed[name])
    return rows
