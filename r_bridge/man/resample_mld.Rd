\name{resample_mld}
\alias{resample_mld}
\title{Rebalance the labels of an mldr object}
\description{
The sampler is one of \code{"REMEDIAL"}, \code{"MLROS"}, \code{"MLRUS"}, \code{"LPROS"}, \code{"LPRUS"},
\code{"MLSMOTE"}, \code{"MLSOL"}, \code{"MLUL"}, \code{"MLeNN"}, \code{"MLTL"} and \code{"MLRkNNOS"}.
Resample only the training part of a split.
}
\usage{
resample_mld(x, .sampler, ..., seed = draw_seed())
}
\arguments{
\item{x}{An mldr object.}
\item{.sampler}{A sampler's name, or a \code{\link{learner}()}.}
\item{...}{Its parameters, by their Python names, such as \code{amount = 0.1}, or \code{then = "MLSMOTE"} for REMEDIAL.}
\item{seed}{By default drawn from R's generator, so that \code{\link{set.seed}} applies.}
}
\value{
An mldr object with the same attributes. Its R attribute \code{rows} gives the row of \code{x} that each row is or grew
from, and \code{synthetic} tells which rows were made.
}
\examples{
\donttest{
if (pymldr_available()) resample_mld(load_mld("birds"), "MLROS", amount = 0.1)$measures$meanIR
}
}
