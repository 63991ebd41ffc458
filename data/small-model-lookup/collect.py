"""Asks six small models every puzzle, on one CPU core. With --pilot it uses other seeds, and writes to pilot/."""

import argparse
import csv
import time
import zlib
from pathlib import Path

import torch
from puzzles import COLOURS, Question, generate
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

SEEDS = range(1, 101)
PILOT_SEEDS = range(1001, 1021)
SAMPLES = 8
MODELS = {
    "distilgpt2": ("distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa"),
    "gpt2": ("openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e"),
    "smollm2-135m": ("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"),
    "smollm2-360m": ("HuggingFaceTB/SmolLM2-360M-Instruct", "a10cc1512eabd3dde888204e902eca88bddb4951"),
    "flan-t5-small": ("google/flan-t5-small", "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab"),
    "flan-t5-base": ("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"),
}


class Model:
    def __init__(self, name: str, revision: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        self.continues_text = not AutoConfig.from_pretrained(name, revision=revision).is_encoder_decoder
        loader = AutoModelForCausalLM if self.continues_text else AutoModelForSeq2SeqLM
        self.network = loader.from_pretrained(name, revision=revision, dtype=torch.float32).eval()
        for colour in COLOURS:
            if len(self.tokenizer.encode(" " * self.continues_text + colour, add_special_tokens=False)) != 1:
                raise SystemExit(f"{name} cannot say {colour} in one token")
        # The first pass pays for reading the weights from disk.
        self.ask(generate(0)[0])

    def ask(self, question: Question) -> tuple[torch.Tensor, int, float]:
        """The chance of each first token, the length of the prompt, and the CPU time in milliseconds."""
        prompt = question.text + f" The {question.thing} is" * self.continues_text
        tokens = torch.tensor([self.tokenizer.encode(prompt)])
        start = torch.tensor([[self.tokenizer.pad_token_id or 0]])
        options = {"logits_to_keep": 1} if self.continues_text else {"decoder_input_ids": start}
        began = time.process_time()
        logits = self.network(tokens, use_cache=False, **options).logits[0, -1]
        return logits.softmax(-1), tokens.shape[1], 1000 * (time.process_time() - began)


def write(path: Path, rows: list[dict]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as stream:
        table = csv.DictWriter(stream, rows[0], lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pilot", action="store_true")
    seeds, folder = (PILOT_SEEDS, "pilot") if parser.parse_args().pilot else (SEEDS, "corpus")
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    models = {name: Model(*where) for name, where in MODELS.items()}
    questions, answers, costs = [], [], []
    for done, seed in enumerate(seeds, 1):
        for question in generate(seed):
            questions.append({"puzzle": seed, "distractors": question.distractors, "question": question.text})
            # The models take turns, so that a busy moment on the machine weighs on all of them.
            for name, model in models.items():
                chances, tokens, cpu_ms = model.ask(question)
                at = {"puzzle": seed, "distractors": question.distractors, "model": name}
                costs.append(at | {"prompt_tokens": tokens, "cpu_ms": round(cpu_ms, 1)})
                # An answer is one token, so one pass serves every sample.
                draw = torch.Generator().manual_seed(zlib.crc32(repr(at).encode()))
                for sample, token in enumerate(torch.multinomial(chances, SAMPLES, True, generator=draw).tolist(), 1):
                    answer = model.tokenizer.decode(token).strip()
                    answers.append(at | {"sample": sample, "expected": question.colour, "answer": answer})
        print(f"{done} of {len(seeds)} puzzles answered", flush=True)
    for name, rows in {"questions": questions, "answers": answers, "costs": costs}.items():
        write(Path(__file__).parent / folder / f"{name}.csv", rows)


if __name__ == "__main__":
    main()
