name: Check

on:
  push:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install studypress from the source that mkdocs.yml names
        run: |
          pip install --quiet pyyaml
          source=$(python -I -c 'import yaml; print(yaml.load(open("mkdocs.yml", "rb"), yaml.BaseLoader)["extra"]["studypress"]["install"])')
          pip install -- "${source:?Set extra.studypress.install in mkdocs.yml}"
      - name: Fetch the sources that live outside git
        run: studypress fetch
      - name: Recompute every study and compare it with its release
        run: studypress check
      - name: Regenerate the site
        run: studypress build
