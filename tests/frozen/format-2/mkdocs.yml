site_name: "Frozen"
# Where the site is published, such as https://example.github.io/studies/
site_url: "https://example.org/frozen/"

extra:
  studypress:
    # This site's repository, for "Report an error".
    repository: "https://example.org/frozen.git"
    # What to give `pip install` for studypress. The workflows and each page's commands use it.
    install: "git+https://example.org/studypress.git"

# There is no `nav`: every study in data/ is listed by itself.
not_in_nav: |
  /studies/*/*/index.md

theme:
  name: material
  custom_dir: .studypress/theme  # written by `studypress build`; put your own changes in overrides/
  font: false
  icon:
    logo: material/chart-scatter-plot
  features: [navigation.tabs, navigation.indexes, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - footnotes
  - md_in_html
  - pymdownx.blocks.html
  - pymdownx.details
  - pymdownx.superfences
  - toc: {permalink: true, permalink_title: Link to this section}
