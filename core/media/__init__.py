"""Streaming video in and out."""

from .discovery import find_videos, is_frame_folder, is_video_file, video_named
from .frame import Frame, Size, fit_within
from .reader import READER_VERSION, VideoInfo, VideoReader
from .sampling import Sample, count_frames, read_through, sample_frames, spread
from .writer import VideoWriter, count_stored_frames, remux

__all__ = [
    "READER_VERSION",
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
    "is_video_file",
    "read_through",
    "remux",
    "sample_frames",
    "spread",
    "video_named",
]
