"""The analysis that an author would write without studypress. Both peers use it."""

import pandas
from plotly import graph_objects
from scipy import stats

runs = pandas.read_csv("results.csv").assign(total_cost=lambda frame: frame.cost + frame.extra_cost)


def contrasts(metric):
    sides = runs.pivot_table(metric, ["model", "repository", "task"], "strategy")
    units = sides.drop(columns="full").sub(sides["full"], axis=0).groupby(["model", "repository"]).mean()
    groups = {"pooled": units.groupby("repository").mean(), **dict(list(units.groupby("model")))}
    rows = []
    for model, group in groups.items():
        for strategy, differences in group.items():
            test = stats.ttest_1samp(differences, 0)
            rows.append((model, strategy, differences.mean(), test.confidence_interval().high, test.pvalue))
    return pandas.DataFrame(rows, columns=["model", "strategy", "estimate", "high", "p"])


def chart(metric):
    traces = [
        graph_objects.Scatter(
            x=g.estimate, y=g.strategy, error_x={"array": g.high - g.estimate}, name=m, mode="markers"
        )
        for m, g in contrasts(metric).groupby("model")
    ]
    return graph_objects.Figure(traces)


if __name__ == "__main__":
    from pathlib import Path

    figures = [chart(m).to_html(full_html=False, include_plotlyjs=m == "solved") for m in ("solved", "total_cost")]
    Path("docs").mkdir(exist_ok=True)
    page = "\n\n".join(["# A study", *figures, contrasts("turns").to_markdown()])
    Path("docs/index.md").write_text(page, encoding="utf-8")
