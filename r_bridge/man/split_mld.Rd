\name{split_mld}
\alias{split_mld}
\title{Split into parts that keep the labels' shares}
\description{Iterative stratification of the first or second order, or stratification by labelset.}
\usage{
split_mld(x, sizes = c(train = 0.8, test = 0.2),
          method = c("iterative", "second_order", "labelset", "random"),
          group = NULL, seed = draw_seed(), groups = NULL)
}
\arguments{
\item{x}{An mldr object.}
\item{sizes}{The parts' shares, which add up to 1, or their numbers of rows.}
\item{method}{What to keep in proportion: labels, pairs of labels too, labelsets, or nothing.}
\item{group}{A feature's name, or a value for each row. Rows with the same value stay in one part.}
\item{groups}{Another name for \code{group}.}
\item{seed}{By default drawn from R's generator, so that \code{\link{set.seed}} applies.}
}
\value{A list of mldr objects, with the names of \code{sizes}.}
\seealso{\code{\link{fit_mld}}, which has an example.}
