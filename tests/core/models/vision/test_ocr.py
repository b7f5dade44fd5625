import numpy as np
import pytest
from ivekit.core.models.vision import ocr
from ivekit.core.models.weights.runtime import IMAGENET_MEAN, IMAGENET_STD
from PIL import Image, ImageDraw, ImageFont
from support.videos import scene


def test_the_corners_of_lines_are_those_of_rapidocrs_whole_engine():
    from rapidocr import RapidOCR

    picture = Image.fromarray(scene(0, 1, (400, 150))[0])
    for place, text in (((210, 20), "Top right"), ((20, 24), "Top left"), ((90, 100), "A line below")):
        ImageDraw.Draw(picture).text(place, text, "white", ImageFont.load_default(26), stroke_width=1)
    image = np.asarray(picture)
    settings = {"limit_type": "max", "limit_side_len": 1280, "mean": IMAGENET_MEAN, "std": IMAGENET_STD}
    settings |= ocr._THRESHOLDS | {"model_path": str(ocr.model_file(None))}
    engine = RapidOCR(params={f"Det.{name}": value for name, value in settings.items()})
    expected = engine(image, use_cls=False, use_rec=False).boxes
    assert len(expected) == 3
    np.testing.assert_array_equal(ocr._detector("rapidocr", None)(image), expected)


@pytest.mark.parametrize("size", [(17, 17), (17, 3000), (3000, 17)])
def test_a_sliver_has_no_lines(size):
    assert ocr.TextReader().lines(np.zeros((*size, 3), np.uint8)) == []
