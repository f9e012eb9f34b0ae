"""Raw columns -> numbers, as a step of a scikit-learn Pipeline; and its predictions -> label names."""

from pymldr.encoding.encoder import Encoder
from pymldr.encoding.naming import predict_labels

__all__ = ["Encoder", "predict_labels"]
