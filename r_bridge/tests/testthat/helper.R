need_python <- function() {
  if (pymldr_available()) return(invisible())
  if (nzchar(Sys.getenv("CI"))) stop("pymldr is not in reticulate's Python") else skip("pymldr is not in reticulate's Python")
}

arff <- function(...) {
  path <- tempfile(fileext = ".arff")
  writeLines(enc2utf8(c(...)), path, useBytes = TRUE)
  path
}

# The least that pymldr needs of an mldr object.
bare_mldr <- function(frame, labels) {
  index <- data.frame(index = match(labels, names(frame)), row.names = labels)
  structure(list(name = "bare", dataset = frame, labels = index), class = "mldr")
}
