name: Deploy

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  queue: max  # by default a third push cancels the second, which is then never compared with its base

jobs:
  build:
    if: ${{ github.ref_name == github.event.repository.default_branch }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0  # releases are compared with an earlier commit
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install studypress from this checkout
        run: pip install -c constraints.txt .
      - name: Fetch the sources that live outside git
        run: studypress fetch
      - name: Check every study, and that this push left published releases alone
        env:
          BEFORE: ${{ !github.event.created && github.event.before || 'HEAD' }}
        run: studypress check --base "$BEFORE"
      - name: Build the released studies
        run: studypress build --released
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  # The only job that can publish, and it runs nothing from the repository.
  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
