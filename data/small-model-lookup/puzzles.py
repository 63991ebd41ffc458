"""Generates the puzzles: one fact to look up, among more and more facts of the same form."""

import random
from typing import NamedTuple

THINGS = ("cup", "hat", "car", "box", "pen", "door", "bag", "coat", "bike", "lamp", "boat", "chair", "ball", "book")
COLOURS = ("red", "blue", "green", "black", "white", "yellow", "brown", "pink", "purple", "orange")
DISTRACTORS = (1, 2, 4, 8)


class Question(NamedTuple):
    distractors: int
    facts: str
    thing: str
    colour: str

    @property
    def text(self) -> str:
        return f"{self.facts} Question: What color is the {self.thing}? Answer:"


def generate(seed: int) -> list[Question]:
    """One puzzle at each size. The fact that is asked for stays the same, and its place is drawn anew."""
    draw = random.Random(seed)
    count = 1 + max(DISTRACTORS)
    pairs = list(zip(draw.sample(THINGS, count), draw.sample(COLOURS, count), strict=True))
    questions = []
    for distractors in DISTRACTORS:
        stated = draw.sample(pairs[: 1 + distractors], 1 + distractors)
        facts = " ".join(f"The {thing} is {colour}." for thing, colour in stated)
        questions.append(Question(distractors, facts, *pairs[0]))
    return questions
