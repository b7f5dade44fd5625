"""Bringing decoded frames to one form: progressive, upright, opaque, 8-bit, standard range, of one size."""

from collections.abc import Iterable, Iterator

import av
import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideData

from .combing import is_combed
from .filters import TONE_MAP, FilterChain, Filters
from .frame import PLANAR_FORMATS, Size

_HDR_TRANSFERS = (16, 18)  # PQ and HLG
_DEINTERLACE: Filters = [("bwdif", "mode=send_frame:deint=interlaced")]
# Telecine is undone by pairing fields anew. What is still combed after that gets flagged as interlaced.
_MATCH_FIELDS: Filters = [("fieldmatch", "mode=pcn_ub:combmatch=full:cthresh=8:combpel=32")]
# The signs of a display matrix's four rotation terms, and the filters that apply it.
_ORIENTATIONS: dict[tuple[int, ...], Filters] = {
    (0, 1, -1, 0): [("transpose", "clock")],
    (0, -1, 1, 0): [("transpose", "cclock")],
    (0, 1, 1, 0): [("transpose", "cclock_flip")],
    (0, -1, -1, 0): [("transpose", "clock_flip")],
    (-1, 0, 0, -1): [("hflip", None), ("vflip", None)],
    (-1, 0, 0, 1): [("hflip", None)],
    (1, 0, 0, -1): [("vflip", None)],
}


class Normalizer:
    """Brings a video's frames to one form, at the largest size known. Most pass untouched."""

    def __init__(self, first: av.VideoFrame, later_sizes: Iterable[Size], threads: int) -> None:
        self._to_upright = _orientation(first)
        self.latest_size: Size = (first.width, first.height)
        self._stored_size = max([self.latest_size, *later_sizes], key=lambda size: size[0] * size[1])
        self._threads = threads
        self.transposed = any(name == "transpose" for name, _ in self._to_upright)
        width, height = self._stored_size
        self.size: Size = (height, width) if self.transposed else (width, height)
        self.found_combing = self.found_transparency = False
        self.changed_frames = bool(self._filters(first, first.interlaced_frame))

    def __call__(self, frames: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
        chain = FilterChain()
        chain_form = None
        interlaced = False
        try:
            for frame in map(self._opaque, frames):
                interlaced = interlaced or frame.interlaced_frame
                self.found_combing = self.found_combing or (not interlaced and is_combed(frame))
                size = (frame.width, frame.height)
                form = (size, frame.format.name, frame.color_trc, interlaced, self.found_combing)
                if form != chain_form:
                    yield from chain.flushed()
                    chain.close()
                    filters = self._filters(frame, interlaced)
                    self.changed_frames |= bool(filters)
                    chain = FilterChain.for_frames_like(frame, filters, self._threads)
                    chain_form = form
                    self.latest_size = size
                yield from chain.filtered(frame)
            yield from chain.flushed()
        finally:
            chain.close()

    def _opaque(self, frame: av.VideoFrame) -> av.VideoFrame:
        """The frame laid over black."""
        if not (frame.format.has_palette or any(part.is_alpha for part in frame.format.components)):
            return frame
        pixels = frame.to_ndarray(format="rgba")
        if pixels[..., 3].min() == 255:
            return frame
        self.found_transparency = self.changed_frames = True
        over_black = cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA)[..., :3]
        opaque = av.VideoFrame.from_ndarray(np.ascontiguousarray(over_black, np.uint8), format="rgb24")
        if frame.time_base:
            opaque.pts, opaque.time_base = frame.pts, frame.time_base
        return opaque

    def _filters(self, frame: av.VideoFrame, interlaced: bool) -> Filters:
        filters: Filters = []
        if self.found_combing:
            filters += _MATCH_FIELDS
        if interlaced or self.found_combing:
            filters += _DEINTERLACE
        if (frame.width, frame.height) != self._stored_size:
            # A picture of another shape gets bars rather than being stretched.
            size = "{}:{}".format(*self._stored_size)
            filters += [("scale", f"{size}:force_original_aspect_ratio=decrease:force_divisible_by=2")]
            filters += [("format", "rgb24" if frame.format.is_rgb else "yuv444p"), ("pad", f"{size}:-1:-1")]
        if frame.color_trc in _HDR_TRANSFERS:
            filters += [TONE_MAP, ("format", "yuv420p")]
        elif frame.format.is_rgb or frame.format.has_palette:
            if frame.format.name != "rgb24":
                filters += [("format", "rgb24")]
        elif frame.format.name not in PLANAR_FORMATS:
            filters += [("scale", "out_range=tv"), ("format", "yuv420p")]
        filters += self._to_upright
        if ("vflip", None) in self._to_upright:  # It only negates the stride, which array views can't follow.
            filters += [("copy", None)]
        return filters


def _orientation(frame: av.VideoFrame) -> Filters:
    matrix = frame.side_data.get(SideData.DISPLAYMATRIX)
    if matrix is None:
        return []
    terms = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].astype(float)
    signs = np.sign(terms) * (np.abs(terms) > np.abs(terms).max() / 100)
    return _ORIENTATIONS.get(tuple(int(sign) for sign in signs), [])
