# Local models on any CPU. Every other recipe starts from this one.

seed: 0                       # Decides every random choice, so that the same footage gives the same cases.

# A clip goes to the split that holds its length, and a shot too long for all of them is divided.
# `clips` picks that many, balanced over topics, and null keeps all. Set a split to null to remove it.
splits:
  short: {min_frames: 32, max_frames: 128, clips: null}    # The split of short clips.
  long: {min_frames: 129, max_frames: 1024, clips: null}   # The split of long clips.

# Finding cuts.
shots:
  enabled: true               # With false, each file is one shot.
  min_change: 0.6             # How unlike the two sides of a cut must be, from 0 to 1.
  transitions: true           # Keep fades, dissolves and wipes out of clips.

# Cropping bars and blurred borders away.
borders:
  enabled: true               # With false, clips keep the whole frame.
  min_pixels: 3               # Thinner bars stay.

# Removing subtitles, tickers, timestamps and logos.
overlays:
  enabled: true               # With false, no text is looked for.
  remove: crop                # Or `inpaint`, or `auto`, which crops where little is lost and otherwise inpaints.
  backend: rapidocr           # Or `paddle`, from the extra of that name.
  model_dir: null             # A folder with another PP-OCR detector.
  max_crop: 0.35              # The share of the picture that may be cropped away.
  max_trim: 0.75              # The share of the frames that may be trimmed away.

# The limits that a clip must meet. null turns one off. The manual's page on curation defines the measures.
quality:
  enabled: true               # With false, none of these limits applies.
  min_short_side: 200         # In pixels, after cropping.
  min_seconds: null           # The shortest length.
  max_seconds: null           # The longest length. A longer shot is divided.
  min_highlight: 55           # Rejects clips that are dark throughout, on a scale to 255.
  max_crushed: 0.75           # The share of pixels that may be black.
  max_blown: 0.5              # The share of pixels that may be white.
  min_contrast: 20            # Rejects flat pictures, on a scale to 255.
  min_colorfulness: null      # Set it to 1 to reject black and white.
  max_frozen: 0.75            # The share of frames that may stand still.
  min_motion: 0.002           # In frame widths a second.
  max_motion: 1.5             # In frame widths a second.
  max_blockiness: 1.38        # Rejects visible compression blocks. 1 is none.
  max_quantizer: 44           # Rejects heavily compressed H.264.
  min_sharpness: 0.17         # Rejects blurry clips.
  min_technical_quality: 0.03 # SigLIP's opinion of the picture, from 0 to 1.
  min_editability: 0.2        # Rejects blanks and title cards, from 0 to 1.
  min_vtss: null              # A limit downloads Koala-36M's network, which is slow without a GPU.

# Keeping only the best copy of footage that comes twice.
duplicates:
  enabled: true               # With false, all copies stay.
  min_similarity: 0.9         # How alike two clips must be to count as copies, from 0 to 1.

# Topics such as the scene and the time of day.
tags:
  enabled: true               # With false, clips get no tags.

# A description of each clip, from which its cases are written.
captions:
  enabled: true               # With false, clips get no caption, and no cases can be written.

# Writing the edit cases.
prompts:
  cases_per_clip: 3           # How many cases each clip gets.
  min_instructions: 1         # The fewest instructions in a case. 2 to 5 makes it compositional.
  max_instructions: 1         # The most instructions in a case.
  operations: taxonomy        # Or `coinve`, for CoinVE-Bench's six operations.
  mix: published              # Or `uniform`, or a weight for each subcategory or category.
  writer: auto                # `free` for a capable model, or `templates` for a small one.
  critic: true                # A capable model checks each of its drafts against the frames.
  language: English           # Of captions, prompts and questions. Any other needs a capable model.
  subcategories: null         # A YAML file that changes or adds subcategories.
  regions: true               # Write a mask video for each local instruction.
  masks: outlines             # Or `boxes`, which are quicker.
  regions_dir: null           # A folder of your own masks, which win over detected ones.

templates_dir: null           # A folder whose files replace the instructions given to models.

# The model in each role. The manual's page on models lists the settings that a role takes.
models:
  captioner: {name: local/HuggingFaceTB/SmolVLM2-500M-Video-Instruct}   # Describes the clips.
  writer: {name: local/HuggingFaceTB/SmolVLM2-500M-Video-Instruct}      # Writes instructions and questions.
  judge: {name: local/HuggingFaceTB/SmolVLM2-500M-Video-Instruct}       # Answers questions about edits.
