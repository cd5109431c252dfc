site_name: wekaens
theme: readthedocs
hooks: [scripts/site_hooks.py]
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - Tutorials: [tutorial.md, python.md, rare-class.md, regression.md, study.md, own-selector.md]
  - Manual: [choosing.md, methods.md, data.md, job-files.md, batch.md, models.md, upgrading.md]
  - Evidence: [reproduction.md, benchmarks.md, performance.md]
  - Reference: [glossary.md, api.md, architecture.md]
