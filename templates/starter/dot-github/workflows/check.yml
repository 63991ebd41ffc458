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
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: $python
      - name: Install studypress from the source that mkdocs.yml names
        run: |
          pip install --quiet -c studypress-constraints.txt pyyaml
          source=$(python -I -c 'import yaml; print(yaml.load(open("mkdocs.yml", "rb"), yaml.BaseLoader)["extra"]["studypress"]["install"])')
          pip install -c studypress-constraints.txt -- "${source:?Set extra.studypress.install in mkdocs.yml}"
      - name: Fetch the sources that live outside git
        run: studypress fetch
      - name: Recompute every study and compare it with its release
        run: studypress check
      - name: Regenerate the site
        run: studypress build
