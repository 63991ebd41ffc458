"""Peak memory of `corpus table` on a 1 GB Claude Code transcript. It needs Linux or macOS."""

import csv
import json
import subprocess
import sys
from pathlib import Path

SIZE_BYTES = 10**9
TARGET_MB = 300.0
OUTPUT_TOKENS = 7

# On Linux a child's peak starts at its parent's, so a small process stands between the caller and the command.
_WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def measure(scratch: Path) -> list[tuple[str, float, float]]:
    transcript = scratch / "transcript.jsonl"
    try:
        messages = _write_transcript(transcript)
        command = [sys.executable, "-c", _WATCHER, sys.executable, "-m", "studypress", "corpus", "table"]
        *table, peak = subprocess.check_output([*command, transcript], text=True).splitlines()
    finally:
        transcript.unlink(missing_ok=True)
    [row] = csv.DictReader(table)
    if int(row["output"]) != messages * OUTPUT_TOKENS:
        raise RuntimeError(f"the transcript of {messages:,} messages was misread: {row}")
    return [("Peak memory reading a 1 GB transcript, MB", int(peak) / 1e6, TARGET_MB)]


def _write_transcript(path: Path) -> int:
    """Short replies, each with an id of its own: the hardest case for a reader that must remember ids."""
    usage = {"input_tokens": 3, "cache_read_input_tokens": 20_000, "output_tokens": OUTPUT_TOKENS}
    message = {"id": "msg_%024d", "model": "m", "content": [{"type": "text", "text": "word " * 150}], "usage": usage}
    line = json.dumps({"type": "assistant", "sessionId": "s", "message": message}) + "\n"
    messages = SIZE_BYTES // len(line % 0) + 1
    with path.open("w", encoding="utf-8") as file:
        file.writelines(line % number for number in range(messages))
    return messages
