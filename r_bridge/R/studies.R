compare_mld <- function(learners, datasets, ..., sampler = NULL, seed = draw_seed()) {
  if (inherits(learners, c("pymldr_learner", "python.builtin.object")) || is.function(learners)) learners <- list(learners)
  is_split <- identical(names(datasets), c("train", "test"))
  if (inherits(datasets, c("mldr", "pymldr.mld.MLD")) || is_split) datasets <- list(datasets)
  learners <- lapply(learners, function(each) if (!is.null(each)) as_learner(each))
  datasets <- lapply(datasets, function(each) if (is.object(each)) check_mld(each) else unname(lapply(each, check_mld)))
  arguments <- list(
    learners = with_names(learners, "learner", function(each) if (is.null(each)) "default" else learner_name(each)),
    datasets = with_names(datasets, "data set", function(each) as.character((if (is.object(each)) each else each[[1]])$name)),
    sampler = if (!is.null(sampler)) as_learner(sampler), seed = seed
  )
  options <- model_options(...)
  if (is.list(options$cv)) options$cv <- unname(options$cv)
  if (!is.null(options$store)) {
    options$store <- path.expand(options$store)
    if (missing(seed)) arguments$seed <- seed_of_store(options$store, seed)
  }
  as_results(call_python("compare", c(arguments, options)))
}

# A newly drawn seed would give other folds, and nothing could be resumed.
seed_of_store <- function(store, drawn) {
  stored <- call_python("stored_seed", list(store = store))
  if (is.null(stored) || stored == drawn) return(drawn)
  message("Going on with the store's seed, ", stored, "; pass seed for other folds.")
  stored
}

with_names <- function(things, noun, name_of) {
  given <- if (is.null(names(things))) character(length(things)) else names(things)
  given[!nzchar(given)] <- vapply(things[!nzchar(given)], name_of, "")
  if (!length(things) || anyDuplicated(given)) {
    stop("Give at least one ", noun, ", each with a name of its own, as in list(a = ..., b = ...).", call. = FALSE)
  }
  stats::setNames(things, given)
}

read_results <- function(store) as_results(call_python("read_results", list(store = path.expand(store))))

as_results <- function(results) {
  structure(c(call_python("results_parts", list(results = results)), list(python = results)), class = "pymldr_results")
}

python_results <- function(x, needs_predictions = FALSE) {
  if (!inherits(x, "pymldr_results")) stop("Expected the results of compare_mld().", call. = FALSE)
  if (is_alive(x$python)) return(x$python)
  if (needs_predictions) {
    stop("saveRDS keeps the figures, not the predictions; give compare_mld() a store, and use read_results().", call. = FALSE)
  }
  call_python("rebuild_results", list(frame = x$frame, cells = x$cells, pooled = x$pooled, better = as.list(x$better)))
}

ask <- function(x, what, ..., needs_predictions = FALSE) {
  call_python("ask_results", list(results = python_results(x, needs_predictions), what = what, ...))
}

results_table <- function(x, metric = NULL, statistic = c("mean", "median", "std", "pooled")) {
  ask(x, "table", metric = metric, statistic = match.arg(statistic))
}

format.pymldr_results <- function(x, format = c("markdown", "latex"), metric = NULL, ...) {
  ask(x, paste0("to_", match.arg(format)), metric = metric, ...)
}

test_results <- function(x, test = c("wilcoxon", "friedman", "t", "bayesian", "wins"), metric = NULL, ...) {
  test <- match.arg(test)
  ask(x, switch(test, wilcoxon = "significance", t = "t_test", test), metric = metric, ...)
}

results_folds <- function(x, dataset) ask(x, "folds", dataset = dataset, needs_predictions = TRUE)

predict.pymldr_results <- function(object, dataset, learner, type = c("labels", "scores"), ...) {
  ask(object, "predictions", dataset = dataset, estimator = learner, scores = match.arg(type) == "scores", ..., needs_predictions = TRUE)
}

add_metrics <- function(x, metrics) as_results(call_python("add_metrics", list(results = python_results(x, TRUE), metrics = metrics)))

add_predictions <- function(x, name, tables, threshold = 0.5) {
  arguments <- list(results = python_results(x, TRUE), estimator = name, tables = tables, threshold = threshold)
  as_results(call_python("add_predictions", arguments))
}

print.pymldr_results <- function(x, ...) {
  writeLines(x$text)
  invisible(x)
}

summary.pymldr_results <- function(object, metrics = names(object$better), ...) {
  results_table(object, as.list(metrics), ...)
}

plot.pymldr_results <- function(x, metric = NULL, ...) draw(ask(x, "plot", metric = metric, ...))

as.data.frame.pymldr_results <- function(x, ...) x$frame
