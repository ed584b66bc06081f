"""Finding faces, or any object, in pictures. See docs/detector.md."""

from nnstudio.sdk import Plugin, hookimpl
from nnstudio_plugins.domains.detection.comparison import Comparison
from nnstudio_plugins.domains.detection.domain import FaceDetection
from nnstudio_plugins.domains.detection.find import Find
from nnstudio_plugins.domains.detection.model import Detector, Window


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [FaceDetection, Window, Detector, Find, Comparison]
