import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def frame():
    """Synthetic runs of three models on 30 tasks, at two lengths."""
    random = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product(
        [[f"t{n}" for n in range(30)], ["a", "b", "c"], [1000, 2000]], names=["task", "model", "length"]
    ).to_frame(index=False)
    skill = rows.model.map({"a": 0.0, "b": 2.0, "c": 0.0})
    noise = random.normal(size=(2, len(rows)))
    # Model c has a's own values on other tasks, so the two cannot differ by chance.
    noise[:, rows.model == "c"] = np.roll(noise[:, rows.model == "a"], 2, axis=1)
    return rows.assign(
        solved=skill + noise[0] > 0.5,
        vote=(skill + noise[0] > 0).astype(int),
        cost=(5 + skill + noise[1] + (rows.model == "c") / 100).round(2),
        rival=rows.model.map({"a": "b", "b": "c", "c": "a"}),
    )
