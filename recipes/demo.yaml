# Three clips, with edits that the `filter` baseline can attempt and one that it can't.
extends: default
splits:
  short: {max_frames: 160, clips: 3}
  long: null
prompts:
  cases_per_clip: 1
  regions: false
  mix: {black and white: 1, zoom in: 1, replace existing subject: 1}
