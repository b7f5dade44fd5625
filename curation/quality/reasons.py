"""The reasons that ivekit itself gives a clip, in the order of the stages."""

from ...core.workfolder.reviewed import REJECTED_BY_HAND, REJECTED_IN_REVIEW

BEFORE_PLUGINS = (
    "absent",
    "unreadable",
    "over_limit",
    "span_outside_video",
    "crop_outside_video",
    "outside_span",
    "transition",
    "too_short",
    "too_long",
    "low_resolution",
    "underexposed",
    "overexposed",
    "low_contrast",
    "gray",
    "frozen",
    "blocky",
    "blurry",
    "too_little_motion",
    "too_much_motion",
    "overlay",
    "overlaps_prompted",
    REJECTED_BY_HAND,
)
AFTER_PLUGINS = ("low_quality", "nothing_to_edit", "duplicate", "not_selected")
_FAILURES = ("error", "crashed", "timeout", "held_back", "caption_failed")
_OTHER_OUTCOMES = ("kept", "rejected", "failed", REJECTED_IN_REVIEW)

RESERVED_REASONS = frozenset((*BEFORE_PLUGINS, *AFTER_PLUGINS, *_FAILURES, *_OTHER_OUTCOMES))
"""A filter with one of these names would be counted together with another stage."""
