"""Generates the study's conversations. They are synthetic: no person or model wrote them.

A conversation has three blocks (early, middle, recent) of three exchanges. In each block one fact is stated by the
user, one by the assistant and one by a tool, among other details of the same form. Each fact is stated once.
"""

import random
from typing import NamedTuple

from corpus_tools.replay import Message, ToolCall

DEPTHS = ("early", "middle", "recent")
SOURCES = ("user", "assistant", "tool")

SYSTEM = "You help to plan an event. Answer questions from what was said earlier."
EVENTS = ("conference", "wedding", "book fair", "reunion", "charity dinner", "film festival", "workshop", "concert")

SURNAMES = (
    "Okafor Lindqvist Moreau Tanaka Novak Castillo Brennan Haddad Petrov Whitaker Silva Kowalski Ferreira Nguyen "
    "Abbott Rossi Jensen Mehta Dalton Weber Hughes Farrell Ortega Larsen Bishop Conway Fischer Romero Sato Vance"
)
CITIES = "Lisbon Oslo Denver Nairobi Kyoto Glasgow Lima Prague Toronto Seville Perth Tallinn Austin Bergen"

# Facts whose answer is a name or a number. A range stands for its numbers.
NAMED = {
    **{f"name of the {job}": SURNAMES for job in ("caterer", "florist", "photographer", "driver", "host", "sponsor")},
    **{f"name of the {job}": SURNAMES for job in ("pianist", "treasurer", "electrician", "translator", "baker")},
    **{f"home city of the {who}": CITIES for who in ("band", "speaker", "chef", "organiser")},
    **{f"number of {things}": range(21, 400) for things in ("guests", "chairs", "posters", "lanterns", "plates")},
    **{f"number of {things}": range(21, 99) for things in ("volunteers", "parking spaces", "tables", "umbrellas")},
    **{f"{what} code": range(1000, 9999) for what in ("door", "booking", "locker", "alarm", "discount")},
    **{f"{what} number": range(101, 999) for what in ("room", "invoice", "flight", "permit", "bus")},
}
# Facts whose answer is an ordinary word, which gives an extractive digest nothing to notice.
PLAIN = {
    **{
        f"colour of the {things}": "green purple yellow silver crimson brown pink turquoise orange black"
        for things in ("napkins", "balloons", "badges", "curtains")
    },
    **{f"flavour of the {food}": "lemon walnut ginger cherry mango almond coconut" for food in ("cake", "ice cream")},
    **{f"material of the {thing}": "oak bamboo steel marble copper granite" for thing in ("stage", "trophy")},
    **{f"animal on the {thing}": "otter falcon badger dolphin tiger rabbit" for thing in ("logo", "tickets")},
    **{f"instrument in the {place}": "harp cello flute trumpet banjo" for place in ("lobby", "garden")},
    "main dish": "risotto curry moussaka salmon paella",
    "welcome drink": "cider lemonade sherry cocoa punch",
    "gift for the guests": "candle notebook scarf mug calendar",
    "theme of the party": "pirates jungle circus space winter",
    "flower on the tables": "tulip orchid daisy lily iris",
    "kind of soup": "pumpkin lentil tomato onion mushroom",
}

OPENINGS = (
    "I have been going through my notes.",
    "Sorry for the delay, it has been a busy morning.",
    "We talked it over at lunch.",
    "There is some news from the committee.",
    "One more thing before I forget.",
    "I just got off the phone.",
)
REQUESTS = ("Please check the {}.", "Can you look at the {}?", "What is in the {}?", "Could you open the {}?")
RECORDS = ("order form", "contract", "planner", "checklist", "budget sheet", "venue file", "inbox", "supplier list")
REMARKS = ("That all looks fine.", "I found nothing to worry about.", "The record is up to date.", "That is settled.")
ASIDES = ("I have also made a decision.", "I checked something else too.", "Here is one more detail.")


class Fact(NamedTuple):
    depth: str
    source: str
    kind: str
    subject: str
    value: str

    @property
    def question(self) -> str:
        return f"What is the {self.subject}?"


def generate(seed: int) -> tuple[list[Message], list[Fact]]:
    """A conversation up to its last question, and the nine facts that may be asked for."""
    rng = random.Random(seed)
    subjects = {"named": rng.sample(list(NAMED), len(NAMED)), "plain": rng.sample(list(PLAIN), len(PLAIN))}
    used: set[str] = set()

    def detail(kind: str) -> tuple[str, str]:
        subject = subjects[kind].pop()
        values = (NAMED | PLAIN)[subject]
        choices = values.split() if isinstance(values, str) else map(str, values)
        value = rng.choice([choice for choice in choices if choice not in used])
        used.add(value)
        return subject, value

    # Kinds alternate over the grid, and swap from one seed to the next, so that each cell gets as many of both.
    cells = [(depth, source) for depth in DEPTHS for source in SOURCES]
    kinds = [("named", "plain")[(seed + at) % 2] for at in range(len(cells))]
    facts = [Fact(*cell, kind, *detail(kind)) for cell, kind in zip(cells, kinds, strict=True)]
    records = rng.sample(RECORDS, 2 * len(DEPTHS))

    def lookup(said: str, planted: list[tuple[str, str]]) -> list[Message]:
        record = records.pop()
        lines = planted + [detail("named") for _ in range(rng.randint(2, 4))] + [detail("plain")]
        rng.shuffle(lines)
        return [
            Message("user", f"{said} {rng.choice(REQUESTS).format(record)}".strip()),
            Message("assistant", "", (ToolCall("read", record),)),
            Message("tool", "\n".join(f"{subject}: {value}" for subject, value in lines)),
        ]

    messages = [Message("system", SYSTEM.replace("an event", f"a {rng.choice(EVENTS)}"))]
    for depth in DEPTHS:
        user, assistant, tool = (fact for fact in facts if fact.depth == depth)
        said = [f"{rng.choice(OPENINGS)} The {user.subject} is {user.value}.", ""]
        planted = [[(tool.subject, tool.value)], []]
        rng.shuffle(said)
        rng.shuffle(planted)
        messages += lookup(said[0], planted[0]) + lookup(said[1], planted[1])
        reply = f"{rng.choice(REMARKS)} {rng.choice(ASIDES)} The {assistant.subject} is {assistant.value}."
        messages.append(Message("assistant", reply))
    return messages, facts
