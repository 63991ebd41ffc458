"""Collects the study's corpus: replays each conversation under each policy, and asks the models about it.

It takes about 25 minutes of one core. With --resume it keeps the conversations that are already answered.
"""

import argparse
import csv
import json
import re
from pathlib import Path

from conversations import Fact, generate
from models import Model

from corpus_tools.replay import Context, Conversation, Message, replay
from corpus_tools.tokens import token_counter

CORPUS = Path(__file__).parent / "corpus"
SEEDS = range(1, 21)
MODELS = {
    "SmolLM2 135M": ("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"),
    "Granite 4.0 350M": ("ibm-granite/granite-4.0-350m", "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2"),
    "Flan-T5 small": ("google/flan-t5-small", "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab"),
}
# Each policy keeps the recent block whole. The digest's budget is scaled to these short conversations.
POLICIES = {
    "full": "full",
    "window": "window:exchanges=3",
    "masking": "masking:keep=2",
    "tiered": "tiered:exchanges=3,batch=3,budget=120",
}
# For token counts only: this many conversations end to end, as one.
LENGTHS = (1, 3, 10)

count = token_counter("o200k_base")


def contexts(messages: list[Message], fact: Fact, policy: str) -> list[Context]:
    """What the policy sends at each step. The last step is the one that answers the question."""
    asked = [*messages, Message("user", fact.question), Message("assistant", fact.value)]
    return list(replay(Conversation("", asked), [POLICIES[policy]], count))


def write_tokens() -> None:
    with (CORPUS / "tokens.csv").open("w", newline="", encoding="utf-8") as stream:
        table = csv.writer(stream, lineterminator="\n")
        table.writerow(["conversation", "turns", "policy", "input_tokens", "digest_read", "digest_written"])
        for seed in SEEDS:
            for length in LENGTHS:
                messages, facts = generate(seed)
                for more in range(1, length):
                    messages += generate(10_000 * more + seed)[0][1:]
                for policy in POLICIES:
                    steps = contexts(messages, facts[0], policy)
                    work = [(step.input_tokens, step.digest_read, step.digest_written) for step in steps]
                    table.writerow([f"c{seed:02}", len(steps), policy, *map(sum, zip(*work, strict=True))])


def write_contexts() -> None:
    rows = []
    for seed in SEEDS:
        messages, facts = generate(seed)
        for policy in POLICIES:
            before_question = contexts(messages, facts[0], policy)[-1].as_chat()[:-1]
            rows.append({"conversation": f"c{seed:02}", "policy": policy, "messages": before_question})
    write_lines(CORPUS / "contexts.jsonl", rows)


def answers(seed: int, models: dict[str, Model]) -> list[dict]:
    messages, facts = generate(seed)
    rows = []
    for policy in POLICIES:
        chats = [contexts(messages, fact, policy)[-1].as_chat() for fact in facts]
        sent = "\n".join(message["content"] for message in chats[0][:-1])
        for name, model in models.items():
            prompts = [model.prompt(chat, fact.subject) for chat, fact in zip(chats, facts, strict=True)]
            for fact, prompt, answer in zip(facts, prompts, model.answer(prompts), strict=True):
                rows.append(
                    {
                        "model": name,
                        "policy": policy,
                        "depth": fact.depth,
                        "source": fact.source,
                        "kind": fact.kind,
                        "question": fact.question,
                        "expected": fact.value,
                        "in_context": bool(re.search(rf"{fact.subject}( is|:) {fact.value}\b", sent)),
                        "prompt_tokens": len(prompt),
                        "answer": answer,
                    }
                )
    return rows


def write_lines(path: Path, rows: list[dict]) -> None:
    partial = path.with_suffix(".partial")
    partial.write_bytes("".join(json.dumps(row) + "\n" for row in rows).encode())
    partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resume", action="store_true")
    resume = parser.parse_args().resume
    (CORPUS / "answers").mkdir(parents=True, exist_ok=True)
    write_tokens()
    write_contexts()
    models = {name: Model(*where) for name, where in MODELS.items()}
    for seed in SEEDS:
        path = CORPUS / "answers" / f"c{seed:02}.jsonl"
        if not (resume and path.exists()):
            write_lines(path, answers(seed, models))
        print(f"{seed} of {len(SEEDS)} conversations answered", flush=True)


if __name__ == "__main__":
    main()
