evaluate_mld <- function(x, scores, threshold = 0.5, ..., by_label = FALSE) {
  if (!is.matrix(scores) && !is.data.frame(scores)) {
    stop("scores must be a matrix or a data.frame of instances by labels.", call. = FALSE)
  }
  if (!is.null(names(threshold))) threshold <- unname(threshold[rownames(as_mldr(x)$labels)])
  call_python("evaluate", list(mld = check_mld(x), scores = scores, threshold = threshold, by_label = by_label, ...))
}

split_mld <- function(x, sizes = c(train = 0.8, test = 0.2), method = c("iterative", "second_order", "labelset", "random"),
                      groups = NULL, seed = draw_seed()) {
  arguments <- list(mld = check_mld(x), sizes = sizes, method = match.arg(method), groups = groups, random_state = seed)
  stats::setNames(call_python("split", arguments), names(sizes))
}

learner <- function(.name, ...) {
  parameters <- list(...)
  if (length(parameters) && (is.null(names(parameters)) || !all(nzchar(names(parameters))))) {
    stop("Name every parameter of the learner, as in k = 3.", call. = FALSE)
  }
  structure(list(name = .name, parameters = parameters), class = "pymldr_learner")
}

as_learner <- function(.learner, ...) {
  chosen <- if (inherits(.learner, "pymldr_learner")) .learner else learner(.learner)
  given <- learner(chosen$name, ...)$parameters
  chosen$parameters[names(given)] <- given
  chosen
}

resample_mld <- function(x, .sampler, ..., seed = draw_seed()) {
  result <- call_python("resample", list(mld = check_mld(x), learner = as_learner(.sampler, ...), seed = seed))
  structure(result$mld, rows = result$rows, synthetic = result$synthetic)
}

fit_mld <- function(x, .learner, ..., seed = draw_seed()) {
  chosen <- as_learner(.learner, ...)
  model <- call_python("fit", list(mld = check_mld(x), learner = chosen, seed = seed))
  description <- call_python("describe", list(model = model))
  structure(list(learner = chosen, python = model, description = description), class = "pymldr_model")
}

python_model <- function(model) {
  if (!inherits(model, "pymldr_model")) {
    stop("Expected a model from fit_mld().", call. = FALSE)
  }
  if (reticulate::py_is_null_xptr(model$python)) {
    stop("A model lives in the Python session that fitted it, and saveRDS does not keep it; fit it again.", call. = FALSE)
  }
  model$python
}

leaderboard <- function(object) call_python("leaderboard", list(model = python_model(object)))

predict.pymldr_model <- function(object, newdata, type = c("labels", "scores", "names"), ...) {
  output <- c(labels = "frame", scores = "scores", names = "lists")[[match.arg(type)]]
  rows <- if (is.data.frame(newdata)) newdata else check_mld(newdata)
  result <- call_python("predict", list(model = python_model(object), rows = rows, output = output))
  if (is.data.frame(result)) as.matrix(result) else result
}

print.pymldr_model <- function(x, ...) {
  cat("A fitted", x$learner$name, "from pymldr\n")
  writeLines(as.character(x$description))
  invisible(x)
}

# From R's generator, so that set.seed governs Python's too.
draw_seed <- function() sample.int(.Machine$integer.max, 1)
