def names_of(t):
    return set(t)


def dumped(v):
    raise NotImplementedError(v)
