\name{plot_mld}
\alias{plot_mld}
\alias{report_mld}
\title{Look at a data set}
\description{\code{plot_mld} draws on R's current device, so it shows in knitr and Quarto. \code{report_mld} gives findings in
plain words.}
\usage{
plot_mld(x, kind = "concurrence", ...)

report_mld(x, path = NULL)
}
\arguments{
\item{x}{An mldr object.}
\item{kind}{One of mldr's types, such as "LC" or "LB", or "LD" or "US".}
\item{...}{\code{title}, \code{color}, \code{labels}, \code{top} and \code{measure}.}
\item{path}{Also write the whole report, as one .html file.}
}
\value{\code{report_mld} gives a data.frame.}
\examples{
\donttest{
if (pymldr_available()) plot_mld(load_mld("emotions"), "LB")
}
}
