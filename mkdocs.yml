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
  - Start: [tutorial.md, python.md, choosing.md]
  - Reproduce the papers: reproduction.md
  - Folders: batch.md
  - Pruning a forest: pruning.md
  - Coming from Weka: weka.md
  - Your own study: [study.md, own-selector.md]
  - One model: [rare-class.md, regression.md, models.md]
  - Reference: [data.md, job-files.md, methods.md, glossary.md, upgrading.md, api.md, architecture.md]
  - Evidence: [evidence/reproduction.md, evidence/benchmarks.md, evidence/performance.md]
