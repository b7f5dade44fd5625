"""Streaming video in and out."""

from .discovery import VIDEO_SUFFIXES, find_videos, is_frame_folder
from .frame import Frame, Size, fit_within
from .reader import VideoInfo, VideoReader
from .sampling import Sample, count_frames, sample_frames, spread
from .writer import VideoWriter, count_stored_frames, remux

__all__ = [
    "VIDEO_SUFFIXES",
    "Frame",
    "Sample",
    "Size",
    "VideoInfo",
    "VideoReader",
    "VideoWriter",
    "count_frames",
    "count_stored_frames",
    "find_videos",
    "fit_within",
    "is_frame_folder",
    "remux",
    "sample_frames",
    "spread",
]
