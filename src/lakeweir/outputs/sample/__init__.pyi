from .masks import MaskKey as MaskKey
from .write import Sample as Sample, Sampler as Sampler
