"""Self-contained HTML pages: one layout and style, with every value escaped."""

import base64
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .files import write_text

_SHARED = Path(__file__).parent / "templates"


def write_page(path: Path, template: Path, **values: Any) -> None:
    """Render a template that extends `page.html`."""
    environment = Environment(
        loader=FileSystemLoader([template.parent, _SHARED]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["words"] = lambda key: str(key).replace("_", " ")
    write_text(path, environment.get_template(template.name).render(values))


def image_url(image: np.ndarray) -> str:
    """An RGB array as a JPEG that lives inside the page."""
    _, data = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 75])
    return f"data:image/jpeg;base64,{base64.b64encode(data.tobytes()).decode()}"
