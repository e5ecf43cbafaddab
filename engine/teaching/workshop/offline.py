"""The whole tour as one HTML file, with every stop and every ready-made edit already run."""

import base64
import gzip
from collections.abc import Callable

from .exercises import EXERCISES, lettered
from .tour import TOUR


def scene_names() -> list[tuple[str, str]]:
    """Every stop with "", and every exercise with the letter of each ready-made edit."""
    edits = [(name, letter) for name, exercise in EXERCISES.items() for letter in lettered(exercise)]
    return [(name, "") for name in TOUR] + edits


def packed_scene(name: str, letter: str, backend: str) -> bytes:
    """Gzipped JSON, labelled as a recording."""
    from .scenes import scene

    return gzip.compress(scene(name, letter or None, backend=backend, recorded=True).json.encode(), mtime=0)


def tour_html(backend: str = "auto", progress: Callable[..., object] | None = None) -> str:
    # Imported here, since marking an exercise and listing the kernels need no Plotly.
    from ...export.offline import data_html, document
    from . import assets
    from .scenes import outline

    wanted, scenes = scene_names(), {}
    for done, (name, letter) in enumerate(wanted):
        if progress:
            progress(done / len(wanted), TOUR[name].title)
        scenes[f"{name}/{letter}"] = base64.b64encode(packed_scene(name, letter, backend)).decode()
    data = {"outline": outline(), "scenes": scenes}
    body = "<main><noscript>This tour needs JavaScript.</noscript></main>" + data_html(data, "tour")
    script = assets.script() + assets.read("offline.js")
    return document(
        "Reduction Lab: the workshop", body, script=script, style=assets.read("tour.css"), plotly=False
    )
