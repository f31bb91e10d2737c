from .base import Refiner as Refiner
from .transformers import AdaptiveDiffusion as AdaptiveDiffusion
from .transformers import AutoRefiner as AutoRefiner
from .transformers import LinearSVMRefiner as LinearSVMRefiner
from .transformers import LogisticRefiner as LogisticRefiner
from .transformers import NaiveBayes as NaiveBayes
from .transformers import RbfSVMRefiner as RbfSVMRefiner
from .transformers import SemanticDiffusion as SemanticDiffusion
