"""What the commands say on standard error."""

import sys

from corpus_tools.errors import InputError


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def warn(warning: InputError) -> None:
    say(f"Warning: {warning}")
