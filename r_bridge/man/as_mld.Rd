\name{as_mld}
\alias{as_mld}
\alias{as_mldr}
\title{Convert between mldr objects and Python's MLD}
\description{
Once this package is loaded, \pkg{reticulate} also does both by itself: an mldr object passed to a Python function
arrives as an \code{MLD}, and an \code{MLD} that it converts to R becomes an mldr object.
}
\usage{
as_mld(x)

as_mldr(x)
}
\arguments{
\item{x}{An mldr object or a Python \code{MLD}.}
}
\details{
Columns are read by their declared type, and the measures are computed anew. Row names are not kept.
}
\value{\code{as_mld} gives a Python \code{MLD}, and \code{as_mldr} an mldr object.}
\examples{
if (pymldr_available()) {
  mld <- as_mld(load_mld("emotions"))
  as_mldr(mld$drop(labels = "sad-lonely"))$labels
}
}
