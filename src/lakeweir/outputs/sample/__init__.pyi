from .masks import MaskKey as MaskKey
from .write import Sample as Sample
from .write import Sampler as Sampler
