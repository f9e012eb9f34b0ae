protocol <- 2L

import_calls <- function() reticulate::import("pymldr.r.calls", convert = FALSE)

pymldr_available <- function() {
  !inherits(try(import_calls(), silent = TRUE), "try-error")
}

python_calls <- function() {
  calls <- tryCatch(import_calls(), error = function(problem) {
    python <- tryCatch(reticulate::py_exe(), error = function(problem) NULL)
    stop(
      "reticulate's Python", if (length(python)) paste0(" (", python, ")"), " cannot import pymldr. ",
      "Install it into a Python 3.11 or later with `python -m pip install /path/to/pymldr`, then restart R and, ",
      "before anything else, run Sys.setenv(RETICULATE_PYTHON = \"/path/to/that/python\").\n",
      "Python said: ", conditionMessage(problem),
      call. = FALSE
    )
  })
  if (!identical(py_to_r(calls$PROTOCOL), protocol)) {
    stop("The R and the Python package pymldr do not match; install both from one copy of the source.", call. = FALSE)
  }
  calls
}

# Calls a function of pymldr.r.calls. Its errors and warnings become R's own.
call_python <- function(name, arguments) {
  calls <- python_calls()
  arguments <- Filter(Negate(is.null), arguments)
  is_handle <- vapply(arguments, inherits, logical(1), "python.builtin.object")
  handles <- reticulate::dict()
  for (key in names(arguments)[is_handle]) reticulate::py_set_item(handles, key, arguments[[key]])
  answer <- calls$call(name, to_bytes(arguments[!is_handle]), handles)
  reply <- from_bytes(py_to_r(reticulate::py_get_item(answer, 0L)))
  for (message in reply$warnings) warning(warningCondition(message, class = "pymldr_warning"))
  if (!is.null(reply$error)) stop(errorCondition(reply$error, class = "pymldr_error"))
  handle <- reticulate::py_get_item(answer, 1L)
  if (inherits(handle, "python.builtin.NoneType")) reply$value else handle
}

check_mld <- function(x) {
  if (!inherits(x, c("mldr", "pymldr.mld.MLD"))) {
    stop("Expected an mldr object, not ", class(x)[1], "; see read_mld() and mldr::mldr_from_dataframe().", call. = FALSE)
  }
  x
}
