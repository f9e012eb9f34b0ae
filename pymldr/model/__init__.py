"""The one route from tagged rows to a model, and from a model to tags. Its public names are in `pymldr`."""
