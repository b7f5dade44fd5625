seed: 0
splits:
  short:
    min_frames: 32
    max_frames: 128
    clips: null
  long:
    min_frames: 129
    max_frames: 1024
    clips: null
shots:
  enabled: true
  min_change: 0.6
  transitions: true
borders:
  enabled: true
  min_pixels: 3
overlays:
  enabled: false
  backend: rapidocr
  model_dir: null
  remove: crop
  max_crop: 0.35
  max_trim: 0.75
quality:
  enabled: true
  min_short_side: 200.0
  min_seconds: null
  max_seconds: null
  min_highlight: 55.0
  max_crushed: 0.75
  max_blown: 0.5
  min_contrast: 20.0
  min_colorfulness: null
  max_frozen: 0.75
  min_motion: 0.002
  max_motion: 1.5
  max_blockiness: 1.38
  max_quantizer: 44.0
  min_sharpness: 0.17
  min_technical_quality: null
  min_editability: null
  min_vtss: null
duplicates:
  enabled: true
  min_similarity: 0.9
tags:
  enabled: false
captions:
  enabled: true
prompts:
  cases_per_clip: 1
  min_instructions: 1
  max_instructions: 1
  operations: taxonomy
  mix:
    style_editing: 1.0
  writer: templates
  critic: true
  language: English
  subcategories: null
  regions: false
  masks: outlines
  regions_dir: null
templates_dir: null
models:
  captioner:
    name: openai/stand-in
    base_url: http://127.0.0.1:35163/v1
  writer:
    name: openai/stand-in
    base_url: http://127.0.0.1:35163/v1
  judge:
    name: local/HuggingFaceTB/SmolVLM2-500M-Video-Instruct
