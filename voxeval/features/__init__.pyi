from .extractor import Extractor as Extractor
from .registry import REGISTRY as REGISTRY
from .registry import register as register
