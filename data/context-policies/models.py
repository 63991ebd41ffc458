"""Asks a small model several questions about one context, with greedy decoding on one CPU core."""

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

NEW_TOKENS = 6

torch.set_num_threads(1)
torch.set_grad_enabled(False)


class Model:
    def __init__(self, name: str, revision: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        self.is_chat = not AutoConfig.from_pretrained(name, revision=revision).is_encoder_decoder
        loader = AutoModelForCausalLM if self.is_chat else AutoModelForSeq2SeqLM
        self.network = loader.from_pretrained(name, revision=revision, dtype=torch.float32).eval()

    def prompt(self, chat: list[dict], subject: str) -> list[int]:
        if self.is_chat:
            # The reply is begun for the model, which would otherwise guess, or spend its few tokens on a preamble.
            text = self.tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
            return self.tokenizer.encode(f'{text}As stated above, the {subject} is "', add_special_tokens=False)
        transcript = "\n".join(f"{message['role']}: {message['content']}" for message in chat[:-1])
        # T5's vocabulary has no line break.
        text = f"{transcript}\nQuestion: {chat[-1]['content']}".replace("\n", " | ")
        return self.tokenizer.encode(text, verbose=False)

    def answer(self, prompts: list[list[int]]) -> list[str]:
        replies = self._together(prompts) if self.is_chat else [self.alone(prompt) for prompt in prompts]
        return [self.tokenizer.decode(reply, skip_special_tokens=True) for reply in replies]

    def alone(self, prompt: list[int]) -> list[int]:
        tokens = torch.tensor([prompt])
        output = self.network.generate(
            tokens, attention_mask=torch.ones_like(tokens), max_new_tokens=NEW_TOKENS, do_sample=False
        )
        return output[0, len(prompt) if self.is_chat else 0 :].tolist()

    def _together(self, prompts: list[list[int]]) -> list[list[int]]:
        """The replies of `alone`, with the shared context read once. A mask hides the questions from each other."""
        shared = next(at for at, tokens in enumerate(zip(*prompts, strict=False)) if len(set(tokens)) > 1)
        cache = self.network(torch.tensor([prompts[0][:shared]]), logits_to_keep=1).past_key_values
        owners = torch.full((shared,), -1)
        texts = [list(prompt) for prompt in prompts]
        unread = dict.fromkeys(range(len(prompts)), shared)
        for _ in range(NEW_TOKENS):
            batch = [(who, at, texts[who][at]) for who, start in unread.items() for at in range(start, len(texts[who]))]
            who, positions, tokens = torch.tensor(batch).T
            owners = torch.cat([owners, who])
            order = torch.arange(len(owners))
            visible = ((owners == -1) | (owners == who[:, None])) & (order <= order[-len(who) :, None])
            last = torch.tensor([row for row, (owner, at, _) in enumerate(batch) if at == len(texts[owner]) - 1])
            logits = self.network(
                tokens[None],
                position_ids=positions[None],
                attention_mask=torch.where(visible, 0.0, -torch.inf)[None, None],
                past_key_values=cache,
                logits_to_keep=last,
            ).logits[0]
            for owner, token in zip(unread, logits.argmax(-1).tolist(), strict=True):
                texts[owner].append(token)
            unread = {o: len(texts[o]) - 1 for o in unread if texts[o][-1] != self.tokenizer.eos_token_id}
            if not unread:
                break
        return [text[len(prompt) :] for text, prompt in zip(texts, prompts, strict=True)]
