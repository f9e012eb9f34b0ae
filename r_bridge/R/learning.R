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

# From R's generator, so that set.seed governs Python's too.
draw_seed <- function() sample.int(.Machine$integer.max, 1)
