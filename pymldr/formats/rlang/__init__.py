"""R's values, the bytes that R serializes them to, and the shape of an mldr object among them.

Files, rpy2 and reticulate all exchange these bytes. So no converter of theirs ever sees an NA, a factor or a name.
"""
