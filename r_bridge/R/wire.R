# Values cross between R and Python as R's serialized bytes.
# Character vectors cross as codes, which is several times as fast for nominal columns.
# r_bridge/R/wire.R and pymldr/r/wire.R are the same file, as each package installs alone.

to_bytes <- function(value) {
  as_codes <- function(text) {
    if (!is.null(attributes(text))) return(text)
    distinct <- unique(text)
    structure(match(text, distinct), levels = distinct, class = "pymldr.character")
  }
  serialize(rapply(list(value), as_codes, classes = "character", how = "replace")[[1]], NULL)
}

from_bytes <- function(bytes) {
  as_text <- function(codes) attr(codes, "levels")[unclass(codes)]
  rapply(list(unserialize(bytes)), as_text, classes = "pymldr.character", how = "replace")[[1]]
}
