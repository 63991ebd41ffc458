"""From a results file to a first study.yml and page.md."""
