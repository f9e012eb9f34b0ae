\name{fit_mld}
\alias{fit_mld}
\alias{leaderboard}
\alias{learner}
\alias{predict.pymldr_model}
\title{Fit any estimator by name, and predict with it}
\description{
The name is that of an estimator of pymldr, such as \code{"MLkNN"}, \code{"RAkEL"} or \code{"ThresholdTuner"}, or of a
scikit-learn classifier, which is fitted once per label if it cannot take several. Nominals, dates, text and missing
values are encoded first, and identifiers are left out.
}
\usage{
fit_mld(x, .learner, ..., seed = draw_seed())

learner(.name, ...)

leaderboard(object)

\method{predict}{pymldr_model}(object, newdata, type = c("labels", "scores", "names"), ...)
}
\arguments{
\item{x}{An mldr object.}
\item{.learner, .name}{An estimator's name. \code{.learner} may also be a \code{learner()}.}
\item{...}{The estimator's parameters, by their Python names. Whole numbers become integers, and positions count from 1.
\code{estimator} is a name or a \code{learner()}. Not used by \code{predict}.}
\item{seed}{By default drawn from R's generator, so that \code{\link{set.seed}} applies.}
\item{object}{A fitted model. It lasts as long as the R session; \code{\link{saveRDS}} does not keep it.}
\item{newdata}{An mldr object, or a data.frame with the features.}
\item{type}{A 0/1 matrix, a matrix of scores, or a list with each row's label names.}
}
\value{\code{fit_mld} gives a \code{pymldr_model}, and \code{predict} what \code{type} says. For
\code{"AutoEnsemble"}, \code{leaderboard} gives a data.frame of its trials, and printing the model describes it.}
\examples{
\donttest{
if (pymldr_available()) {
  parts <- split_mld(load_mld("emotions"))
  model <- fit_mld(parts$train, "ClassifierChain",
                   estimator = learner("RandomForestClassifier", n_estimators = 20))
  evaluate_mld(parts$test, predict(model, parts$test, "scores"))
}
}
}
