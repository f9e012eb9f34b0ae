\name{pymldr-package}
\alias{pymldr-package}
\alias{pymldr}
\alias{pymldr_available}
\title{Multi-label data and learners from Python}
\description{
Plain R functions that take and return the objects of the \pkg{mldr} package, with positions from 1, and do their work
in the Python package pymldr. \pkg{mldr} is needed only for its own methods, such as \code{summary} and \code{plot}.
}
\usage{
pymldr_available()
}
\section{Installing the Python package}{
Run \command{python -m pip install /path/to/pymldr} with Python 3.11 or later. In a new R session, before anything
uses Python, run \code{Sys.setenv(RETICULATE_PYTHON = "/path/to/that/python")}.
}
\section{Conditions}{
Errors and warnings from Python have the classes \code{pymldr_error} and \code{pymldr_warning}.
}
\value{
\code{pymldr_available} tells whether \pkg{reticulate}'s Python can import pymldr.
}
\seealso{\code{\link{read_mld}}, \code{\link{as_mld}}, \code{\link{split_mld}}, \code{\link{fit_mld}},
\code{\link{resample_mld}}, \code{\link{evaluate_mld}}}
