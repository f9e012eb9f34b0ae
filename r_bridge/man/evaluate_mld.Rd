\name{evaluate_mld}
\alias{evaluate_mld}
\title{Evaluate multi-label scores}
\description{
mldr's 19 metrics and more. Unlike \code{mldr_evaluate}, it gives the example-based metrics predictions rather than raw
scores, and does not flip an AUC below 0.5.
}
\usage{
evaluate_mld(x, scores, threshold = 0.5, ..., by_label = FALSE)
}
\arguments{
\item{x}{An mldr object with the true labels.}
\item{scores}{A matrix or data.frame of instances by labels. Columns with names are matched by them.}
\item{threshold}{A label is predicted where its score is at least this: one number, or one per label.}
\item{...}{\code{metrics} to compute only some; \code{undefined_value}, \code{ties_method}, \code{beta}, \code{k};
\code{y_pred}, a model's own 0/1 matrix, to use instead of the threshold.}
\item{by_label}{Whether to give a table with a row for each label instead.}
}
\value{A named numeric vector, or a data.frame.}
\seealso{\code{\link{fit_mld}}, which has an example.}
