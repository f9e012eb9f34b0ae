"""Raw columns as numbers, for a scikit-learn Pipeline; and its predictions as label names."""

from pymldr.encoding.encoder import Encoder
from pymldr.encoding.naming import predict_labels

__all__ = ["Encoder", "predict_labels"]
