site_name: ivekit
exclude_docs: tooling/
hooks: [docs/tooling/site_links.py]
theme: {name: mkdocs, color_mode: auto, highlightjs: false, navigation_depth: 3}  # It loads nothing from elsewhere.
validation: {anchors: warn, omitted_files: warn, unrecognized_links: warn, absolute_links: warn}

nav:
  - Start: index.md
  - Guides:
      - guides/score-a-model.md
      - guides/build-a-benchmark.md
      - guides/extend-and-publish.md
      - guides/clean-a-video.md
  - Scoring:
      - scoring/editing.md
      - scoring/tables.md
      - scoring/evaluation.md
      - scoring/comparing.md
      - scoring/portable.md
      - scoring/official.md
      - scoring/checklists.md
      - scoring/rubrics.md
      - scoring/shards.md
  - Building:
      - building/curation.md
      - building/cleaning.md
      - building/prompts.md
      - building/own-instructions.md
      - building/capable-models.md
      - building/regions.md
      - building/review.md
      - building/publishing.md
      - building/walkthroughs.md
      - recipes.md
  - Setting up:
      - models.md
      - running.md
  - Evidence:
      - accuracy.md
      - performance.md
      - checked.md
  - Writing code:
      - python.md
      - extending.md
      - architecture.md
  - Reference:
      - reference/commands.md
      - reference/recipe-keys.md
      - reference/api.md
      - formats.md
