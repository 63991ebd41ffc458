"""The site that the tests of figures, tables and the selector share."""

from functools import cache

from tests import support
from tests.generator.writers import sample

MANY = [f"A model with a needlessly long name, in its release number {number}" for number in range(50)]
# The first figure starts out of view.
LAYOUTS = """\
<div style="height: 1500px"></div>

The prose says {{ score(strategy="digest") }}.

{{ figure(score) }}

{{ figure(level) }}

{{ figure(link) }}

{{ figure(curve) }}

{{ figure(read, written) }}

{{ figure(lean) }}

{{ figure(size) }}

{{ figure(by_item, layout="grid") }}

<div markdown>

{{ figure(only_a) }}

</div>

## Tables

{{ table(score) }}

{{ table(ledger) }}

{{ table(lean) }}

{{ table(price) }}

{{ table(doubled, company="north", model="A", strategy="full") }}
"""
SHORT = "{{ figure(score) }}\n\n{{ table(score) }}\n"


def _fill(root, _run):
    support.write_study(root, "layouts", sample.STUDY, LAYOUTS, sample.files())
    support.write_study(root, "hostile", sample.STUDY, SHORT, sample.files(sample.HOSTILE))
    support.write_study(root, "many", page=SHORT, files={"corpus/scores.csv": support.scores_csv(models=MANY)})


def _fill_instant(root, _run):
    support.write_study(root, "layouts", sample.STUDY, LAYOUTS, sample.files())
    support.write_study(root)
    support.edit(root / "mkdocs.yml", "features: [", "features: [navigation.instant, ")


@cache
def studies(publish, *, instant=False):
    return publish(_fill_instant if instant else _fill) + "studies/"


def in_view(page, name):
    exhibit = page.locator(f"#{name}")
    exhibit.scroll_into_view_if_needed()
    return exhibit


def drawn(page, name):
    """A curve or a scatter plot, once Plotly has taken it over."""
    exhibit = in_view(page, name)
    exhibit.locator(".sp-drawn:visible").first.wait_for()
    return exhibit


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
