name: Review

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  # This job runs what the pull request says, so its token can only read.
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0  # releases are compared with an earlier commit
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
      - name: Write the review
        if: ${{ !cancelled() }}
        shell: bash  # with pipefail
        run: studypress review --base "$BASE" | tee "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: review
          path: ${{ runner.temp }}/review.md
          overwrite: true
      - name: Check every study, and that published releases are untouched
        if: ${{ !cancelled() }}
        run: studypress check --base "$BASE"
      - name: Build the site, with drafts and unreleased changes
        id: build
        if: ${{ !cancelled() }}
        run: studypress build
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        with:
          name: site
          path: site
          overwrite: true
          retention-days: 14

  # This job can write, so it checks out nothing and only posts text. A fork gets the job summary instead.
  comment:
    needs: review
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        continue-on-error: true  # an old review must not stay up when there is no new one
        with:
          name: review
      - name: Post the review as one comment that updates in place
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          RUN: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
          MARKER: <!-- studypress review -->
        run: |
          [ -s review.md ] || echo "The review could not be written." > review.md
          printf '%s\n%s\n\n[The checks, and the built site](%s)\n' "$MARKER" "$(cat review.md)" "$RUN" > comment.md
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id'
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            request=(--method PATCH "$ISSUES/comments/$id")
          else
            request=("$ISSUES/$NUMBER/comments")
          fi
          if ! said=$(gh api --silent "${request[@]}" --field body=@comment.md 2>&1); then
            echo "$said"
            # A read-only token or a locked conversation says nothing about the studies.
            [[ $said == *"HTTP 403"* ]] || exit 1
            echo "::warning::GitHub refused the comment. The review is in this run's summary."
          fi
