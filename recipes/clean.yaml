# Split into shots, crop bars and remove subtitles. Nothing is filtered, tagged or captioned.
extends: default
splits:
  short: {min_frames: 1}
  long: {max_frames: null}
quality: {enabled: false}
duplicates: {enabled: false}
tags: {enabled: false}
captions: {enabled: false}
prompts: {regions: false}
