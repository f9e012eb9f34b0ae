\name{review_mld}
\alias{review_mld}
\alias{write_review}
\alias{apply_review}
\title{Find wrong tags, and repair them}
\description{
\code{review_mld} ranks the rows whose tags a model doubts. \code{write_review} writes the model's suggestions as a sheet
in which a person accepts or rejects each, and \code{apply_review} makes the accepted changes, and no others.
}
\usage{
review_mld(x, learner = NULL, ..., scores = NULL, test = NULL, seed = draw_seed())

write_review(review, path, top = NULL)

apply_review(x, decisions, sheet = NULL, encoding = NULL)
}
\arguments{
\item{x}{An mldr object.}
\item{learner}{A name, or a \code{\link{learner}()}. By default one is chosen.}
\item{...}{\code{group}, \code{features}, \code{drop}, \code{cv} and \code{n_jobs}, as in \code{\link{train_mld}}.}
\item{scores}{Your own probabilities instead, as a matrix or data.frame of rows by labels. Each must come from a fit that
has not seen its row.}
\item{test}{An mldr object whose rows are looked for among those of \code{x}.}
\item{seed}{By default drawn from R's generator, so that \code{\link{set.seed}} applies.}
\item{review}{A result of \code{review_mld}.}
\item{path}{An .xlsx, .csv or .tsv file.}
\item{decisions}{That file, filled in, or the rows of the review's \code{suggestions} that you accept.}
\item{top}{Write only the suggestions for so many rows.}
\item{sheet, encoding}{As in \code{\link{read_mld}}.}
}
\value{\code{review_mld} gives a list of data.frames, in which rows count from 1: \code{rows}, \code{suggestions},
\code{duplicates}, \code{shared_rows}, \code{same_tags}, \code{labels} and \code{findings}. \code{summary} gives \code{labels}.
\code{apply_review} gives the
corrected mldr object.}
\examples{
\donttest{
if (pymldr_available()) {
  emotions <- load_mld("emotions")
  review <- review_mld(emotions, "MLkNN")
  head(review$suggestions)
  path <- write_review(review, tempfile(fileext = ".csv"))
  sheet <- read.csv(path, check.names = FALSE)
  sheet$decision[1] <- "accept"
  write.csv(sheet, path, row.names = FALSE, na = "")
  corrected <- apply_review(emotions, path)
}
}
}
