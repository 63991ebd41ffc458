"""A metric's label inside a longer title: "Change in cost per task", but "Change in Elo rating"."""

import re

# Nothing in a word's shape tells "Cost" from "Brier", so only words that are known to be ordinary lose their capital.
_ORDINARY = """
accuracy agent amount answer attempt average balance bill billed budget byte cache cached call change character charge
check completed context correct cost count coverage credit delay depth diff digest dollar download edit effort elapsed
energy error estimated exact exchange fact failed failure fee file final first fraction gain grade height hit hour input
insight item judge latency length level line list load loss maximum mean median memory message minimum minute miss
model net number output overall overhead pass passed peak penalty percent percentage point power price profit prompt
query question rank rate rating ratio raw read reading reasoning recall request resolved response result retries retry
revenue reward right rigor rigour round row run runtime sample saving score second setup share size solve solved speed
spend step success summary task test text throughput time token tool total trial turn usage user value volume wait wall
weight weighted width win word write writing written wrong yield
"""
_WORDS = frozenset(_ORDINARY.split())
_ENDINGS = ("tion", "sion", "ness", "ity", "ency", "ance", "ence", "ment")


def in_a_sentence(label: str) -> str:
    """Leaves alone a label that may start with a name, and one in Title Case."""
    first, *others = re.split(r"[\s,-]+", label)
    word = first.lower()
    ordinary = any(form in _WORDS or form.endswith(_ENDINGS) for form in (word, word.removesuffix("s")))
    if ordinary and first.istitle() and not any(other.istitle() for other in others):
        return label[0].lower() + label[1:]
    return label
