\name{report_model}
\alias{report_model}
\alias{plot.pymldr_report}
\alias{plot.pymldr_model}
\title{Show where a model fails}
\description{Scores with bootstrap intervals and a baseline, each label's results, the tags that are mixed up,
calibration, and the most confident mistakes with their reasons.}
\usage{
report_model(object, test, path = NULL, ..., by = NULL, learning_curve = NULL)

\method{plot}{pymldr_report}(x, kind = "confusions", ...)

\method{plot}{pymldr_model}(x, test, kind = "confusions", ...)
}
\arguments{
\item{object}{A model.}
\item{x}{A report, or a model.}
\item{kind}{The table to draw: "confusions", "calibration" or "trade", or of a report that has them, "slices" or "learning_curve".}
\item{test}{Tagged rows that the model was not trained on: an mldr object, a data.frame or a file's name.}
\item{path}{Also write the report, with its plots, as one .html file.}
\item{...}{For a file the options of \code{\link{read_mld}}, and the rules of \code{\link{predict.pymldr_model}}. For
\code{plot}, \code{title}.}
\item{by}{A column's name, or a value for each row, for each of whose values the scores are given.}
\item{learning_curve}{The training rows, on ever more of which the learner is trained anew.}
}
\value{A list of data.frames, in which rows count from 1: \code{scores}, \code{labels}, \code{confusions},
\code{calibration}, \code{trade}, \code{slices}, \code{mistakes} and \code{learning_curve}. \code{summary} gives the first.}
\examples{
\donttest{
if (pymldr_available()) {
  parts <- split_mld(load_mld("emotions"))
  report_model(train_mld(parts$train, "MLkNN"), parts$test, tempfile(fileext = ".html"))
}
}
}
