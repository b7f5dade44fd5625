# CoinVE-Bench's published recipe: 361 clips of 1080p and up and 3 to 10 s, with 2 to 5 instructions each.
extends: default
splits:
  short: null
  long: null
  test: {min_frames: 32, max_frames: 600, clips: 361}
quality: {min_short_side: 1080, min_seconds: 3, max_seconds: 10}
prompts:
  cases_per_clip: 1
  min_instructions: 2
  max_instructions: 5
  operations: coinve
models:
  captioner: {name: gemini/gemini-3.6-flash}
  writer: {name: gemini/gemini-3.6-flash}
  judge: {name: gemini/gemini-3.6-flash}
